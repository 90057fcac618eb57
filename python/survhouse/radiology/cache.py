"""One model's vectors, kept by the SHA-256 of each text. No text is stored."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from survhouse.errors import SurvhouseError


class VectorCache:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("create table if not exists vectors (digest text primary key, vector blob not null)")

    def missing(self, digests: list[str]) -> set[str]:
        query = "select value from json_each(?) where value not in (select digest from vectors)"
        return {digest for (digest,) in self._db.execute(query, [json.dumps(digests)])}

    def add(self, digests: list[str], vectors: np.ndarray) -> None:
        """Store all of them or, if interrupted, none."""
        with self._db:
            rows = zip(digests, map(bytes, vectors.astype("<f4")), strict=True)
            self._db.executemany("insert or ignore into vectors values (?, ?)", rows)

    def get(self, digests: list[str]) -> np.ndarray:
        query = "select vector from json_each(?) inner join vectors on digest = value order by key"
        blobs = self._db.execute(query, [json.dumps(digests)])
        return np.frombuffer(b"".join(blob for (blob,) in blobs), "<f4").reshape(len(digests), -1)


@contextmanager
def open_cache(path: Path) -> Iterator[VectorCache]:
    path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as db:
            yield VectorCache(db)
    except sqlite3.Error as error:
        raise SurvhouseError(
            f"Cannot use the embedding cache {path}: {error}. If the disk has room, delete it and run again."
        ) from error
