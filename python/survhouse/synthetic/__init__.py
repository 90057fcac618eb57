"""Synthetic files in each data set's real layout, with outcomes whose true risks are known.

`patients` and `hazards` simulate stays; `measurements` and `history` fill them in; `mimiciv`, `eicu` and
`mcmed` lay them out as rows; `files` and `folder` write those.
"""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from numbers import Integral
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from survhouse.errors import SurvhouseError
from survhouse.outputs import finish_commit
from survhouse.overwriting import replacing
from survhouse.predictions import Predictions
from survhouse.provenance import Provenance
from survhouse.synthetic import eicu, mcmed, mimiciv
from survhouse.synthetic.files import Block, csv_file, encode
from survhouse.synthetic.folder import earlier_files, write_record
from survhouse.synthetic.measurements import Chunk
from survhouse.synthetic.patients import HOUR, simulate

LAYOUTS = {"mimiciv": mimiciv, "eicu": eicu, "mcmed": mcmed}
MAX_STAYS = 1_000_000  # five times the largest real data set; ids keep their real width up to here
THREADS = min(os.cpu_count() or 1, 4)  # each holds a chunk in memory


class _Part(NamedTuple):
    blocks: dict[str, Block]
    stay_ids: np.ndarray
    risks: np.ndarray


def synth(dataset: str, out: str | Path, stays: int = 2000, seed: int = 0) -> Path:
    """Write `stays` synthetic stays to `out` as `dataset` ships, and their true risks to `out/true_risks`."""
    if dataset not in LAYOUTS:
        raise SurvhouseError(f"synth cannot write {dataset!r}. Choose one of: {', '.join(LAYOUTS)}.")
    if not isinstance(stays, Integral) or not 1 <= stays <= MAX_STAYS:
        raise SurvhouseError(f"stays must be a whole number from 1 to {MAX_STAYS:,}, not {stays!r}.")
    if not isinstance(seed, Integral) or seed < 0:
        raise SurvhouseError(f"seed must be a whole number, 0 or more, not {seed!r}.")
    layout, out = LAYOUTS[dataset], Path(out).expanduser()
    if out.is_file():
        raise SurvhouseError(f"{out} is a file. Choose a new or empty folder for --out.")
    risk_files = {outcome: f"true_risks/{outcome}.npz" for outcome in layout.OUTCOMES}
    names = [*layout.HEADERS, *risk_files.values()]
    finish_commit(out)
    ours = earlier_files(out, dataset, names)  # before anything is made in a folder that may hold real data

    with replacing(out, names, lambda _: ours, wait_seconds=60) as stage:
        stay_ids, risks = _write_tables(layout, stage, stays, seed)
        (stage / "true_risks").mkdir()
        hazards = layout.POPULATION.hazards
        clock = {"landmark_hours": [hazards.landmark_hours], "require_at_risk": True}
        for outcome, causes in layout.OUTCOMES.items():
            made_for = Provenance({"outcome": outcome, **clock})
            truth = Predictions(stay_ids, hazards.times, risks[:, :causes], provenance=made_for)
            truth.write(stage / risk_files[outcome])
        write_record(stage, names, dataset=dataset, stays=int(stays), seed=int(seed))
    return out


def _write_tables(layout: ModuleType, folder: Path, stays: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    stay_ids, risks = [], []
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(csv_file(folder / name, header))
            for name, header in layout.HEADERS.items()
        }
        progress = stack.enter_context(tqdm(total=stays, unit="stay", desc="synth", delay=2, leave=False))
        for part in _parts(layout, stays, seed):
            for name, block in part.blocks.items():
                files[name].write(block)
            stay_ids.append(part.stay_ids)
            risks.append(part.risks)
            progress.update(len(part.stay_ids))
    return np.concatenate(stay_ids).astype("U8"), np.concatenate(risks)


def _parts(layout: ModuleType, stays: int, seed: int) -> Iterator[_Part]:
    """The chunks in order, made side by side. Only a few are ever held, however slow the disk."""
    pending: deque[Future[_Part]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for first in range(0, stays, layout.STAYS_PER_CHUNK):
            pending.append(
                pool.submit(_part, layout, first, min(layout.STAYS_PER_CHUNK, stays - first), seed)
            )
            if len(pending) > THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _part(layout: ModuleType, first: int, count: int, seed: int) -> _Part:
    rng, population = np.random.default_rng([first, seed]), layout.POPULATION
    chunk = Chunk(rng, population, simulate(rng, population, count), first)
    blocks = {name: encode(name, rows) for name, rows in layout.tables(chunk)}
    risks = population.hazards.incidence(chunk.stays.scores, chunk.stays.elapsed / HOUR)
    return _Part(blocks, layout.stay_ids(chunk), risks)
