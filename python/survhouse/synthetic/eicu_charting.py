"""The three files of eICU that staff fill in. They hold the wanted entries and few others."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from survhouse.synthetic.measurements import Chunk, Instants, every
from survhouse.synthetic.patients import DAY, HOUR
from survhouse.synthetic.text import either, join, text

HEADERS = {
    "nurseCharting.csv.gz": (
        "nursingchartid,patientunitstayid,nursingchartoffset,nursingchartentryoffset,nursingchartcelltypecat,"
        "nursingchartcelltypevallabel,nursingchartcelltypevalname,nursingchartvalue"
    ),
    "physicalExam.csv.gz": (
        "physicalexamid,patientunitstayid,physicalexamoffset,physicalexampath,physicalexamvalue,physicalexamtext"
    ),
    "respiratoryCharting.csv.gz": (
        "respchartid,patientunitstayid,respchartoffset,respchartentryoffset,respcharttypecat,"
        "respchartvaluelabel,respchartvalue"
    ),
}
_GCS = {"Eyes": "gcs_eye", "Verbal": "gcs_verbal", "Motor": "gcs_motor"}
_EXAM = "notes/Progress Notes/Physical Exam/Physical Exam/Neurologic/GCS"


def tables(chunk: Chunk, ids: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    yield "nurseCharting.csv.gz", _nursing(chunk, ids)
    yield "physicalExam.csv.gz", _examinations(chunk, ids)
    yield "respiratoryCharting.csv.gz", _respiratory(chunk, ids)


def _nursing(chunk: Chunk, ids: pa.Array) -> pa.Array:
    rounds = _rounds(chunk, 4 * HOUR, share=0.85)
    scores = _coma_scores(chunk, rounds)
    sedated = chunk.chance(0.02, len(rounds.stay))
    total = either(sedated, "Unable to score due to medication", np.sum(list(scores.values()), axis=0))
    celsius, flow = chunk.measure(rounds, "temperature", "o2_flow")
    cells = {
        **{f"Scores,Glasgow coma score,{part}": either(sedated, "", score) for part, score in scores.items()},
        "Scores,Glasgow coma score,GCS Total": total,
        "Vital Signs,Temperature,Temperature (C)": text(celsius),
        "Vital Signs,Temperature,Temperature (F)": text((celsius * 1.8 + 32).round(1)),
        "Vital Signs,O2 L/%,O2 L/%": either(chunk.chance(0.05, len(flow)), "40", flow),
    }
    return _entries(chunk, _with_entry_times(chunk, ids, rounds), cells)


def _examinations(chunk: Chunk, ids: pa.Array) -> pa.Array:
    rounds = _rounds(chunk, 2 * DAY, share=0.85)
    scores = _coma_scores(chunk, rounds)
    heads = join(ids.take(rounds.stay), rounds.minute)
    cells = {f"{_EXAM}/{part} Score": join(score, score, score) for part, score in scores.items()}
    return _entries(chunk, heads, cells, separator="/")


def _respiratory(chunk: Chunk, ids: pa.Array) -> pa.Array:
    rounds = _rounds(chunk, 2 * HOUR, share=0.35)
    (fio2,) = chunk.measure(rounds, "fio2")
    written = either(chunk.chance(0.01, len(fio2)), join(fio2, "%", separator=""), fio2)
    cells = {"respFlowSettings,FiO2": written, "respFlowPtVentData,SaO2": text(np.full(len(fio2), 97))}
    return _entries(chunk, _with_entry_times(chunk, ids, rounds), cells)


def _rounds(chunk: Chunk, minutes: int, share: float) -> Instants:
    """Regular rounds, in the share of stays whose hospital sends this file."""
    n = len(chunk.stays)
    return every(minutes, chunk.rng.integers(1, 90, n), chunk.stays.unit_exit * chunk.chance(share, n))


def _coma_scores(chunk: Chunk, rounds: Instants) -> dict[str, np.ndarray]:
    return dict(zip(_GCS, chunk.measure(rounds, *_GCS.values(), outliers=0), strict=True))


def _with_entry_times(chunk: Chunk, ids: pa.Array, rounds: Instants) -> pa.Array:
    count = len(rounds.stay)
    delay = chunk.rng.lognormal(3.5, 1, count).astype(int) * chunk.chance(0.3, count)
    return join(ids.take(rounds.stay), rounds.minute, rounds.minute + delay)


def _entries(chunk: Chunk, heads: pa.Array, cells: Mapping[str, pa.Array], separator: str = ",") -> pa.Array:
    """A row for each round and cell."""
    rows = pa.concat_arrays(
        [join(heads, join(name, cell, separator=separator)) for name, cell in cells.items()]
    )
    return join(chunk.row_ids(len(rows), 2000), rows)
