"""Write results so that they are private, ignored by git, and never half-written.

New files are written to a scratch folder inside the output folder. Renaming that folder is the commit:
before it the earlier files are untouched, and after it `finish_commit` can always complete the move.
"""

import errno
import hashlib
import json
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from survhouse.errors import SurvhouseError

_LOCK = ".survhouse.lock"
_STAGING = ".survhouse.staging"
_COMMITTED = ".survhouse.committed"
_REMOVALS = ".survhouse.removals"
MANIFEST = "manifest.json"  # where a folder has one, it leaves first and arrives last

_NO_ROOM = "the disk is full. Free some space or choose another folder"
_NOT_ALLOWED = "the folder is read-only or not yours. Choose another folder"
_NOT_A_FOLDER = "a file is in the way. Choose another folder"
_WRITE_FAULTS = {
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT, errno.EFBIG], _NO_ROOM),
    **dict.fromkeys([errno.EACCES, errno.EPERM, errno.EROFS], _NOT_ALLOWED),
    **dict.fromkeys([errno.EEXIST, errno.ENOTDIR], _NOT_A_FOLDER),
}


def private_folder(path: str | Path) -> Path:
    """Create a folder that only its owner can read and git ignores. One that holds files is left as it is."""
    path = Path(path).expanduser()
    with explained(path):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(path.iterdir()):
            (path / ".gitignore").write_text("*\n")
    return path


@contextmanager
def staged_files(out: str | Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `out` only if the block succeeds."""
    with claimed_folder(out, wait_seconds=60) as (out, stage):
        yield stage
        commit(out)


@contextmanager
def claimed_folder(out: str | Path, wait_seconds: float = 0) -> Iterator[tuple[Path, Path]]:
    """Lock `out` against other writers, and yield it with an empty scratch folder for `commit`."""
    out = private_folder(out)
    with explained(out), _locked(out, wait_seconds):
        _move_committed(out)
        stage = out / _STAGING
        shutil.rmtree(stage, ignore_errors=True)
        try:
            yield out, private_folder(stage)
        finally:
            shutil.rmtree(stage, ignore_errors=True)


def commit(out: Path, removing: Collection[str] = ()) -> None:
    """Replace files in a claimed folder with the staged ones, and remove the named stale ones."""
    stage = out / _STAGING
    names = file_names_in(stage)
    for name in names:
        (stage / name).chmod(0o600)
        folder = (out / name).parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if (out / name).is_dir() or not os.access(folder, os.W_OK):
            raise SurvhouseError(f"Cannot write {out / name}: it is a folder, or lies in a read-only one.")
    _hide_from_git(out, names)
    (stage / _REMOVALS).write_text(json.dumps([*removing, *names]))
    stage.rename(out / _COMMITTED)
    _move_committed(out)


def finish_commit(out: Path) -> None:
    """Before reading `out`, complete the move of a writer that was killed just after its commit."""
    if (out / _COMMITTED).is_dir():
        with explained(out), _locked(out, wait_seconds=60):
            _move_committed(out)


def require_room(folder: Path, n_bytes: int) -> None:
    """Refuse work whose files cannot fit on the disk."""
    free = shutil.disk_usage(folder).free
    if n_bytes > free:
        raise SurvhouseError(
            f"This needs {n_bytes / 1e6:,.1f} MB, but the disk of {folder} has {free / 1e6:,.1f} MB free. "
            "Free some space, choose another folder, or use fewer windows, landmarks or features."
        )


def file_names_in(stage: Path) -> list[str]:
    """The files in a scratch folder, as paths within it."""
    files = (file for file in stage.rglob("*") if file.is_file() and file.name != ".gitignore")
    return sorted(file.relative_to(stage).as_posix() for file in files)


def fingerprints(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """The SHA-256 of each named file."""

    def digest(name: str) -> tuple[str, str]:
        with (folder / name).open("rb") as file:
            return name, hashlib.file_digest(file, "sha256").hexdigest()

    with ThreadPoolExecutor(4) as pool:
        return dict(pool.map(digest, names))


def _move_committed(out: Path) -> None:
    """Every old file goes before any new one comes, so that no reader ever finds a mixture."""
    source = out / _COMMITTED
    if not source.is_dir():
        return
    if (source / _REMOVALS).exists():
        for name in sorted(json.loads((source / _REMOVALS).read_text()), key=lambda name: name != MANIFEST):
            if (out / name).parent.resolve().is_relative_to(out.resolve()):
                (out / name).unlink(missing_ok=True)
        (source / _REMOVALS).unlink()
    for name in sorted(file_names_in(source), key=lambda name: name == MANIFEST):
        (source / name).replace(out / name)
    shutil.rmtree(source)


def _hide_from_git(out: Path, names: list[str]) -> None:
    """In a folder that holds the user's files too, ignore ours one by one."""
    ignore = out / ".gitignore"
    known = ignore.read_bytes().splitlines() if ignore.exists() else []
    in_repository = any((folder / ".git").exists() for folder in (out.resolve(), *out.resolve().parents))
    if b"*" in known or (known and not in_repository):
        return
    rules = (os.fsencode("/" + re.sub(r"([][*?\\ ])", r"\\\1", name)) for name in (_LOCK, *names))
    if new := [rule for rule in rules if rule not in known]:
        with ignore.open("ab") as file:
            file.write(b"\n".join([b"", b"# Written by survhouse", *new, b""]))


@contextmanager
def _locked(out: Path, wait_seconds: float) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import, and readers rarely need it

    try:
        lock = FileLock(out / _LOCK, mode=0o600).acquire(timeout=wait_seconds)
    except Timeout:
        raise SurvhouseError(
            f"Another survhouse command is writing to {out}. Wait for it, or choose another folder."
        ) from None
    with lock:
        yield


@contextmanager
def explained(out: Path) -> Iterator[None]:
    """Give a failure to write in `out` its cause and remedy."""
    try:
        yield
    except OSError as error:
        path = Path(str(error.filename or out))
        if error.errno not in _WRITE_FAULTS or not (path.is_relative_to(out) or out.is_relative_to(path)):
            raise
        raise SurvhouseError(f"Cannot write to {out}: {_WRITE_FAULTS[error.errno]}. ({error})") from error
