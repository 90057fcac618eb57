"""Keep a record of the files that synth wrote, so that it replaces those and no others."""

import json
from collections.abc import Iterable
from pathlib import Path

from survhouse.errors import SurvhouseError
from survhouse.outputs import fingerprints
from survhouse.overwriting import unchanged

RECORD, CHECKSUMS = "synthetic.json", "SHA256SUMS.txt"
FORMAT_VERSION = 1
_REMEDY = "Nothing was changed. Choose a new or empty folder for --out."


def _stem(name: str) -> str:
    return Path(name).name.lower().removesuffix(".gz")


def earlier_files(out: Path, dataset: str, names: Iterable[str]) -> set[str]:
    """Our files in `out`. Stops at any other of our names, in any case, subfolder or compression."""
    ours = unchanged(out, _written(out, dataset))
    stems = {_stem(name) for name in (*names, CHECKSUMS)}
    for path in sorted(out.rglob("*")):
        name = path.relative_to(out).as_posix()
        if _stem(name) in stems and not name.startswith(".") and name not in ours:
            raise SurvhouseError(f"{path} is not as synth wrote it, and may be real data. {_REMEDY}")
    return {RECORD, *ours}


def _written(out: Path, dataset: str) -> dict[str, str]:
    if not (out / RECORD).exists():
        return {}
    try:
        record = json.loads((out / RECORD).read_bytes())
        version, earlier, written = int(record["format_version"]), record["dataset"], dict(record["sha256"])
    except (ValueError, KeyError, TypeError):
        raise SurvhouseError(f"{out / RECORD} is not synth's record of its files. {_REMEDY}") from None
    if version > FORMAT_VERSION:
        raise SurvhouseError(f"A newer survhouse wrote {out}. {_REMEDY}")
    if earlier != dataset:
        raise SurvhouseError(f"{out} holds synthetic {earlier} files, which would mix with these. {_REMEDY}")
    return written


def write_record(folder: Path, names: Iterable[str], **arguments: object) -> None:
    """Write the checksums as PhysioNet does, and the record that marks the folder as synthetic."""
    hashes = fingerprints(folder, sorted(names))
    (folder / CHECKSUMS).write_bytes("".join(f"{sha} {name}\n" for name, sha in hashes.items()).encode())
    hashes |= fingerprints(folder, [CHECKSUMS])
    record = {"format_version": FORMAT_VERSION, **arguments, "sha256": hashes}
    (folder / RECORD).write_bytes(json.dumps(record, indent=2).encode() + b"\n")
