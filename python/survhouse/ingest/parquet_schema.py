"""A Parquet table's columns, with what DuckDB would pass over: durations, and the partitions of a folder."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from survhouse.errors import SurvhouseError
from survhouse.ingest.files import parts

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


@dataclass(frozen=True)
class ParquetSchema:
    names: list[str] = field(default_factory=list)  # as the file spells them
    ticks_per_second: dict[str, int] = field(default_factory=dict)  # of each column of durations
    intervals: frozenset[str] = frozenset()  # durations as DuckDB writes them
    is_partitioned: bool = False


def parquet_schema(path: Path) -> ParquetSchema:
    from pyarrow import ArrowException, parquet, types

    meanings: dict[str, set[tuple[int | None, bool]]] = defaultdict(set)  # ticks per second, and if zoned
    partitions, intervals = set(), set()
    for part in parts(path):
        try:
            stored = parquet.read_metadata(part).schema
            schema = stored.to_arrow_schema()
        except (ArrowException, OSError):
            raise SurvhouseError(f"{part} is damaged, or is not a Parquet file. Copy it again.") from None
        for name, kind in zip(schema.names, schema.types, strict=True):
            ticks = _TICKS_PER_SECOND[kind.unit] if types.is_duration(kind) else None
            meanings[name] |= set() if types.is_null(kind) else {(ticks, bool(getattr(kind, "tz", None)))}
        intervals |= {column.name for column in stored if column.converted_type == "INTERVAL"}
        folders = part.relative_to(path).parts[:-1]
        partitions.add(tuple(unquote(folder.partition("=")[0]) for folder in folders if "=" in folder))

    if mixed := [name for name, found in meanings.items() if len(found) > 1]:
        raise SurvhouseError(
            f"The parts of {path} give {mixed[0]} different units, or a zone in some and none in others. "
            "Write them all with one type."
        )
    if len(partitions) > 1:
        raise SurvhouseError(
            f"The parts of {path} are not all partitioned by the same columns. Write it again."
        )
    [keys] = partitions or [()]
    durations = {name: ticks for name, found in meanings.items() for ticks, _ in found if ticks}
    return ParquetSchema(list(dict.fromkeys([*meanings, *keys])), durations, frozenset(intervals), bool(keys))
