"""A sweep's trials: one Optuna study for each loss and backbone, shared through a folder.

A worker holds a trial's file lock while it runs, and records it only when it is done. The system frees
the lock of a killed worker, so its trial is simply run again.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from filelock import FileLock, Timeout
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import FrozenTrial, TrialState, create_trial
from sqlalchemy.exc import SQLAlchemyError

from survhouse.errors import SurvhouseError
from survhouse.models import catalogue
from survhouse.models.descent import Diverged
from survhouse.models.fitted import Fitted, Problem
from survhouse.models.scoring import CRITERIA, mean_over_causes, scores
from survhouse.outputs import explained, file_names_in, staged_files
from survhouse.tensors.load import Tensors, read_versioned

FORMAT_VERSION = 1
SPACE: dict[str, BaseDistribution] = {
    "learning_rate": FloatDistribution(3e-4, 1e-2, log=True),
    "weight_decay": FloatDistribution(1e-3, 1, log=True),
    "dropout": FloatDistribution(0, 0.5),
    "width": CategoricalDistribution([32, 64, 128]),
    "layers": IntDistribution(1, 3),
    "batch_size": CategoricalDistribution([128, 256, 512]),
}
DEEPHIT_SPACE: dict[str, BaseDistribution] = {
    "alpha": FloatDistribution(0.05, 0.95),
    "sigma": FloatDistribution(0.05, 2, log=True),
}


class CellTrials:
    """The trials of one loss on one backbone."""

    def __init__(self, loss: str, backbone: str, folder: Path, storage: optuna.storages.BaseStorage) -> None:
        self.loss, self.backbone, self.name = loss, backbone, f"{loss}-{backbone}"
        self.folder = folder / self.name
        self.study = optuna.create_study(
            storage=storage, study_name=self.name, directions=["minimize", "maximize"], load_if_exists=True
        )
        self.folder.mkdir(mode=0o700, exist_ok=True)

    def finished(self, budget: int) -> dict[int, FrozenTrial]:
        numbered = {trial.user_attrs["number"]: trial for trial in self.study.get_trials(deepcopy=False)}
        return {number: numbered[number] for number in sorted(numbered) if number < budget}

    def best(self, criterion: str, budget: int) -> int | None:
        """The number of the best trial; of equals, the first."""
        column, sign = CRITERIA.index(criterion), 1 if criterion == "ibs" else -1
        values = {number: trial.values for number, trial in self.finished(budget).items() if trial.values}
        return min(values, key=lambda number: sign * values[number][column], default=None)

    def fitted(self, number: int) -> Fitted:
        return Fitted.load(self.folder / str(number))

    def ensure(
        self, number: int, problem: Problem, tensors: Tensors, fixed: Mapping[str, Any], wait: bool
    ) -> bool:
        """Run a trial unless it is finished. False if another worker is running it."""
        try:
            with FileLock(self.folder / f"{number}.lock", timeout=-1 if wait else 0, mode=0o600):
                if number not in self.finished(number + 1):
                    self.study.add_trial(self._run(number, problem, tensors, fixed))
        except Timeout:
            return False
        return True

    def _run(self, number: int, problem: Problem, tensors: Tensors, fixed: Mapping[str, Any]) -> FrozenTrial:
        # Random search favours neither criterion, and gives trial n the same options in every cell.
        seed = int(np.random.default_rng([problem.task.seed, number]).integers(2**31))
        space = SPACE | (DEEPHIT_SPACE if self.loss == "deephit" else {})
        space = {name: values for name, values in space.items() if name not in fixed}
        options = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed)).ask(space).params
        record = partial(create_trial, params=options, distributions=space, user_attrs={"number": number})
        model = catalogue.create(self.backbone, {**options, **fixed, "loss": self.loss})
        try:
            fitted = replace(problem, task=replace(problem.task, seed=seed)).fit(self.backbone, model)
        except Diverged:
            return record(state=TrialState.FAIL)
        by_cause = scores(fitted.predict(tensors.val), tensors, "val")
        ibs, concordance = (mean_over_causes(by_cause, criterion) for criterion in CRITERIA)
        # Only a trial that beats all before it can be selected, under this budget or any other.
        earlier = [other.values for other in self.finished(number).values() if other.values]
        if all(ibs < other for other, _ in earlier) or all(concordance > other for _, other in earlier):
            with staged_files(self.folder / str(number)) as stage:
                fitted.save(stage)
        return record(values=[ibs, concordance])


@contextmanager
def open_cells(
    folder: Path, grid: list[tuple[str, str]], tensors: Tensors, settings: Mapping[str, Any]
) -> Iterator[list[CellTrials]]:
    """Start or join the sweep in a folder. `settings` is whatever would change a trial's result."""
    files = json.dumps(tensors.manifest["files"], sort_keys=True).encode()
    identity = {"format_version": FORMAT_VERSION, "export": hashlib.sha256(files).hexdigest(), **settings}
    # This comes first, since it is what marks all else in the folder as ours.
    with staged_files(folder) as stage:
        _require_same_sweep(folder, identity)
        (stage / "sweep.json").write_text(json.dumps(identity, indent=1) + "\n")
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        # A connection rather than a URL, in which a path would need escaping.
        with explained(folder), closing(sqlite3.connect(folder / "optuna.sqlite", timeout=120)) as connection:
            with staged_files(folder):  # its lock lets one worker at a time create the studies
                storage = optuna.storages.RDBStorage("sqlite://", {"creator": lambda: connection})
                cells = [CellTrials(loss, backbone, folder, storage) for loss, backbone in grid]
            yield cells
    except (optuna.exceptions.StorageInternalError, SQLAlchemyError, sqlite3.Error) as error:
        reason = getattr(error, "orig", None) or getattr(error.__cause__, "orig", error)
        raise SurvhouseError(
            f"Cannot record trials in {folder}: {reason}. If the disk is full, free some space. "
            "Finished trials are kept: run the same command again to go on."
        ) from error
    finally:
        optuna.logging.set_verbosity(verbosity)


def _require_same_sweep(folder: Path, identity: dict[str, Any]) -> None:
    if not (folder / "sweep.json").exists():
        if any(not name.startswith(".") for name in file_names_in(folder)):
            raise SurvhouseError(
                f"{folder} holds files that no sweep wrote. Move them, or choose another --out."
            )
        return
    begun = read_versioned(folder / "sweep.json", FORMAT_VERSION)
    if changed := [key for key in identity | begun if begun.get(key) != identity.get(key)]:
        raise SurvhouseError(
            f"The sweep in {folder.parent} was begun with another {changed[0]}, so its trials would "
            "not be comparable. Repeat its command, or choose another folder."
        )
