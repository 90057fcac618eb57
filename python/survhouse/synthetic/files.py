"""Write CSV files from blocks of rows that were encoded side by side."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import pyarrow as pa
from isal import isal_zlib

from survhouse.synthetic.text import lines

_GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03"  # no name and no time, so that bytes repeat
_FINAL_BLOCK = b"\x03\x00"


class Block(NamedTuple):
    pieces: list[pa.Buffer | bytes]
    crc: int = 0  # both of the text before compression
    size: int = 0


def encode(name: str, rows: pa.Array) -> Block:
    """The rows as they will lie in the file. Flushed deflate blocks can be chained into one gzip stream."""
    pieces = lines(rows)
    if not name.endswith(".gz"):
        return Block(pieces)
    deflate, crc = isal_zlib.compressobj(level=2, wbits=-15), 0
    for piece in pieces:
        crc = isal_zlib.crc32(piece, crc)
    packed = [*map(deflate.compress, pieces), deflate.flush(isal_zlib.Z_FULL_FLUSH)]
    return Block(packed, crc, sum(map(len, pieces)))


class CsvFile:
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.crc, self.size = file, 0, 0

    def write(self, block: Block) -> None:
        self.file.writelines(block.pieces)
        self.crc = isal_zlib.crc32_combine(self.crc, block.crc, block.size)
        self.size += block.size


@contextmanager
def csv_file(path: Path, header: str) -> Iterator[CsvFile]:
    """A file for blocks, gzipped if its name says so. The header may be empty."""
    gzipped = path.suffix == ".gz"
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.write(_GZIP_HEADER * gzipped)
        writer = CsvFile(file)
        writer.write(encode(path.name, pa.array(header.split(), pa.string())))
        yield writer
        file.write((_FINAL_BLOCK + struct.pack("<II", writer.crc, writer.size % 2**32)) * gzipped)
