"""Embed a warehouse's reports once each, and average them by row."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from tqdm import tqdm

from survhouse.errors import require_extra
from survhouse.outputs import private_folder
from survhouse.radiology.cache import VectorCache, open_cache
from survhouse.radiology.model_files import fingerprint, loses_case, model_folder
from survhouse.settings.export import ExportSettings
from survhouse.warehouse.connection import home_folder

TEXTS_PER_COMMIT = 256
_REPORTS_AT_ONCE = 16_384
_EMPTY_TEXT = hashlib.sha256(b"").hexdigest()  # its vector gives the width, even where there is no report

Encode = Callable[[list[str]], np.ndarray]


class ReportVectors:
    """The mean report vector of each row."""

    def __init__(self, con: duckdb.DuckDBPyConnection, vectors: VectorCache, model: str) -> None:
        self._con, self._vectors = con, vectors
        self.embedding: dict[str, Any] = {"fingerprint": model, "width": vectors.get([_EMPTY_TEXT]).shape[1]}

    def of_rows(self, span: range) -> tuple[np.ndarray, np.ndarray]:
        """The vectors, zero where a row has no report, and the mask that says which rows have one."""
        place, digest = (
            self._con.sql(f"""
            select row_index - {span.start}, digest from row_reports
            where row_index >= {span.start} and row_index < {span.stop} order by all
        """)
            .fetchnumpy()
            .values()
        )
        sums = np.zeros((len(span), self.embedding["width"]))
        for start in range(0, len(place), _REPORTS_AT_ONCE):
            part = slice(start, start + _REPORTS_AT_ONCE)
            rows, firsts = np.unique(place[part], return_index=True)
            sums[rows] += np.add.reduceat(self._vectors.get(digest[part].tolist()), firsts, dtype=float)
        counts = np.bincount(place, minlength=len(span))
        return (sums / np.maximum(counts, 1)[:, None]).astype(np.float32), (counts > 0).astype(np.float32)


@contextmanager
def embed_reports(
    con: duckdb.DuckDBPyConnection,
    reports: str,
    home: str | Path | None,
    settings: ExportSettings,
) -> Iterator[ReportVectors]:
    """Fill the cache with whatever it lacks. torch is imported only if that is anything.

    `reports` is a query for `row_index`, `is_training` and `text`.
    """
    folder = model_folder(settings.radiology_model)
    restore_case = settings.radiology_case == "vocabulary" and loses_case(folder)
    model = fingerprint(folder, settings.radiology_max_tokens, restore_case)

    @cache
    def encoder() -> Encode:
        require_extra("radiology", "torch", "transformers")
        from survhouse.radiology.encoder import Encoder

        return Encoder(folder, settings.radiology_max_tokens, settings.radiology_batch_size, restore_case)

    con.execute(rf"""
        create temp table row_reports as
        select row_index, is_training, sha256(text) as digest
        from ({reports})
        where regexp_matches(text, '\S')
        order by row_index
    """)
    with open_cache(private_folder(home_folder(home) / "embeddings") / f"{model[:32]}.sqlite") as vectors:
        if vectors.missing([_EMPTY_TEXT]):
            vectors.add([_EMPTY_TEXT], encoder()([""]))
        digests = con.sql("select distinct digest from row_reports").fetchnumpy()["digest"]
        if missing := vectors.missing(digests.tolist()):
            _encode(con, missing, encoder(), vectors)
        yield ReportVectors(con, vectors, model)


def _encode(con: duckdb.DuckDBPyConnection, missing: set[str], encode: Encode, vectors: VectorCache) -> None:
    with tqdm(total=len(missing), desc="Embedding reports", unit=" reports", disable=None) as bar:
        # Training reports are batched apart, so that no other row can move even their last bit.
        for is_training in (True, False):
            texts = con.sql(f"""
                select distinct sha256(text) as digest, text
                from reports
                where sha256(text) in (
                    select digest from row_reports
                    group by digest having bool_or(is_training) = {is_training}
                )
                order by length(text), digest
            """)
            for batch in texts.to_arrow_reader(TEXTS_PER_COMMIT):
                pairs = zip(*batch.to_pydict().values(), strict=True)
                if todo := {digest: text for digest, text in pairs if digest in missing}:
                    vectors.add(list(todo), encode(list(todo.values())))
                    bar.update(len(todo))
