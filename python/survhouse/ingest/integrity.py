"""Catch damaged downloads. DuckDB ignores a gzip file's CRC, so damage can parse into wrong numbers."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from isal import igzip, isal_zlib

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import parts

CHECKSUMS = "SHA256SUMS.txt"
BLOCK_BYTES = 1 << 22


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def checksum(path: Path) -> str:
    """What `verify` returns, unchecked."""
    if path.is_dir():
        return hashlib.sha256("".join(map(checksum, parts(path))).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify(path: Path, stop: Event | None = None) -> str:
    """The file's SHA-256, checked against the publisher's list; without one, a gzip's CRC is checked."""
    if path.is_dir():
        return hashlib.sha256("".join(verify(part, stop) for part in parts(path)).encode()).hexdigest()
    digest = checksum(path)
    listing, published = _published_digest(path)
    if published and published != digest:
        raise SurvhouseError(
            f"{path} is cut off or damaged: its checksum is not the one in {listing}. Download it again. "
            "If you changed it on purpose, remove its line from that list."
        )
    if not published and is_gzip(path):
        with damage_explained(path), igzip.open(path) as file:
            while file.read(BLOCK_BYTES) and not (stop and stop.is_set()):
                pass
    return digest


@contextmanager
def damage_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise SurvhouseError(f"{path} is cut off: the download did not finish. Download it again.") from None
    except (igzip.BadGzipFile, isal_zlib.error):  # type: ignore[misc]
        raise SurvhouseError(f"{path} is damaged, or is not a gzip file. Download it again.") from None


def _published_digest(path: Path) -> tuple[Path | None, str | None]:
    for folder in path.parents[:3]:
        listing = folder / CHECKSUMS
        if listing.is_file():
            for line in listing.read_text(encoding="utf-8", errors="replace").splitlines():
                digest, _, name = line.partition(" ")
                if folder / name.strip(" *") == path:
                    return listing, digest.lower()
    return None, None
