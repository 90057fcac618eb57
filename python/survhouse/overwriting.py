"""The rule for every command that writes: it replaces only files that it wrote, and that are unchanged since.

An export and synthetic files list their own checksums. Other results are listed in a hidden record.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from survhouse import first_release
from survhouse.errors import SurvhouseError
from survhouse.outputs import claimed_folder, commit, file_names_in, fingerprints

RECORD = ".survhouse.written"  # JSON: for each writer, the SHA-256 of each of its files


@contextmanager
def replacing(
    out: str | Path,
    names: Iterable[str],
    own_files: Callable[[Path], set[str]],
    *,
    keep_earlier: bool = False,
    wait_seconds: float = 0,
) -> Iterator[Path]:
    """Yield a scratch folder, whose files take the place of `own_files(out)` if the block succeeds.

    `names` are files that the block will write, so that a clash is found before the work.
    """
    with claimed_folder(out, wait_seconds) as (out, stage):
        stamps = {name: _stamp(out / name) for name in own_files(out)}
        _require_no_clash(out, names, stamps)
        yield stage
        ours = {name for name, stamp in stamps.items() if _stamp(out / name) == stamp}
        _require_no_clash(out, set(file_names_in(stage)) - {RECORD}, ours)
        commit(out, removing=() if keep_earlier else ours)


@contextmanager
def results_folder(
    out: str | Path,
    writer: str,
    names: Iterable[str] = (),
    *,
    keep_earlier: bool = False,
    wait_seconds: float = 0,
) -> Iterator[Path]:
    """As `replacing`, by the folder's record. `writer` is the command, with whatever sets its files apart."""
    own_files = partial(_recorded_files, writer=writer)
    with replacing(out, names, own_files, keep_earlier=keep_earlier, wait_seconds=wait_seconds) as stage:
        yield stage
        out, record = stage.parent, _read_record(stage.parent)
        kept = (record.get(writer) or fingerprints(out, own_files(out))) if keep_earlier else {}
        record[writer] = kept | fingerprints(stage, file_names_in(stage))
        (stage / RECORD).write_text(json.dumps(record, indent=1, sort_keys=True) + "\n")


def require_writable(out: str | Path, writer: str, names: Iterable[str], wait_seconds: float = 60) -> None:
    """Refuse now what `results_folder` would refuse after long work."""
    with claimed_folder(out, wait_seconds) as (out, _):
        _require_no_clash(out, names, _recorded_files(out, writer))


def unchanged(out: Path, checksums: Mapping[str, str]) -> set[str]:
    """The listed files that are still as they were written."""
    present = [name for name in checksums if stays_inside(name) and (out / name).is_file()]
    return {name for name, digest in fingerprints(out, present).items() if digest == checksums[name]}


def stays_inside(name: object) -> bool:
    """Whether this is the name of a file within a folder, and none of our hidden ones."""
    if not isinstance(name, str):
        return False
    path = Path(name)
    is_ours = any(part == ".." or part.startswith(".survhouse.") for part in path.parts)
    return bool(path.parts) and not path.anchor and not is_ours and "\0" not in name


def _recorded_files(out: Path, writer: str) -> set[str]:
    record = _read_record(out)
    if writer in record:
        return unchanged(out, record[writer])
    return first_release.files_of(out, writer).difference(*record.values())


def _read_record(out: Path) -> dict[str, dict[str, str]]:
    try:
        return {writer: dict(files) for writer, files in json.loads((out / RECORD).read_bytes()).items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}  # then nothing is known to be ours


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _require_no_clash(out: Path, names: Iterable[str], ours: Collection[str]) -> None:
    for name in sorted(names):
        path = out / name
        if not path.parent.resolve().is_relative_to(out.resolve()):
            raise SurvhouseError(f"{path.parent} is a link that leaves {out}. Choose another name or folder.")
        if in_the_way := [out / above for above in PurePosixPath(name).parents if (out / above).is_file()]:
            raise SurvhouseError(f"Cannot write {path}: a file is in the way, {in_the_way[0]}. Move it.")
        is_empty = path.is_file() and not path.is_symlink() and not path.stat().st_size  # as mktemp makes
        if name not in ours and not is_empty and (path.exists() or path.is_symlink()):
            raise SurvhouseError(
                f"This would overwrite {path}, which this command did not write or which has changed since. "
                "Nothing was changed. Move or delete it, or choose another --out."
            )
