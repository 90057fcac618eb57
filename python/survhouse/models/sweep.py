"""`survhouse sweep`: tune every loss on every backbone with equal budgets, and compare the winners."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import PositiveInt, conlist
from tabulate import tabulate
from tqdm import tqdm

from survhouse.errors import SurvhouseError, require_extra
from survhouse.metrics.bootstrap import FEWEST_EVENTS
from survhouse.models import catalogue
from survhouse.models.catalogue import BACKBONES, LOSSES
from survhouse.models.fitted import Problem
from survhouse.models.scoring import CRITERIA, MEASURES, scores
from survhouse.models.training import RUN_FILES, open_export, write_run
from survhouse.outputs import private_folder
from survhouse.overwriting import require_writable, results_folder
from survhouse.settings.declared import checked, one_of
from survhouse.spreadsheet import write_csv
from survhouse.tensors.load import Tensors

if TYPE_CHECKING:
    from survhouse.models.study import CellTrials

GRID, SUMMARY = "sweep.csv", "summary.json"
_WAIT_SECONDS = 3600  # for another worker that is writing the winners
_FINDINGS = {
    "spread_across_losses": "Spread of the gain across losses",
    "spread_across_backbones": "Spread of the gain across backbones",
    "cost_of_concordance": "Gain lost by selecting on concordance",
}


def sweep(
    tensors: str | Path | Tensors,
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    trials: int = 150,
    losses: Sequence[str] = LOSSES,
    backbones: Sequence[str] = BACKBONES,
    seed: int = 0,
) -> dict[str, float | None]:
    """Run `trials` trials in each cell, write `out/sweep.csv`, and return the spreads of the test gain.

    `settings` fixes options instead of tuning them. Calls with the same `out` resume or share the work.
    """
    require_extra("models", "torch", "optuna")
    from survhouse.models.study import open_cells

    tensors = open_export(tensors)
    grid = list(product(_chosen("losses", losses, LOSSES), _chosen("backbones", backbones, BACKBONES)))
    fixed, without = catalogue.split_settings(settings)
    trials = checked("trials", trials, PositiveInt)
    if "loss" in fixed:
        raise SurvhouseError("A sweep varies the loss. To narrow it, use --losses.")
    for _, backbone in grid:
        typed = catalogue.options_of(catalogue.create(backbone, fixed))
    problem = Problem.of(tensors, without, seed)
    _require_scorable(problem, tensors)

    out = private_folder(out)
    winners = [f"{loss}-{backbone}-by-{criterion}" for loss, backbone in grid for criterion in CRITERIA]
    require_writable(
        out, "sweep", [GRID, SUMMARY, *map("/".join, product(winners, RUN_FILES))], _WAIT_SECONDS
    )
    identity = {"seed": seed, "choice of inputs": without} | {
        key: typed[key] for key in fixed if key != "device"
    }
    with open_cells(private_folder(out / "trials"), grid, tensors, identity) as cells:
        work = list(product(range(trials), cells))  # cells advance together
        with tqdm(total=len(work), desc="sweep", unit="trial", delay=2) as progress:
            for wait in (False, True):  # first all that is free, then what other workers hold
                held = []
                for number, cell in work:
                    if cell.ensure(number, problem, tensors, fixed, wait):
                        progress.update()
                    else:
                        held.append((number, cell))
                work = held
        # The winners of cells that an earlier command chose, and this one did not, are kept.
        with results_folder(out, "sweep", keep_earlier=True, wait_seconds=_WAIT_SECONDS) as stage:
            rows = [row for cell in cells for row in _winners(cell, trials, tensors, stage)]
            summary = summarise(rows)
            write_csv(stage / GRID, list(rows[0]), rows)
            (stage / SUMMARY).write_text(json.dumps(summary, indent=1) + "\n")
    print(_describe(rows, summary, out))
    return summary


def summarise(rows: list[dict[str, Any]]) -> dict[str, float | None]:
    """The spread across losses is the median, over backbones, of the best loss's gain less the worst's."""
    by_ibs, by_concordance = _gains(rows, "ibs"), _gains(rows, "concordance")
    if not by_ibs:
        return dict.fromkeys(_FINDINGS)

    def spread(within: int) -> float | None:
        groups = defaultdict(list)
        for cell, gain in by_ibs.items():
            groups[cell[within]].append(gain)
        ranges = [np.ptp(gains) for gains in groups.values() if len(gains) > 1]
        return float(np.median(ranges)) if ranges else None

    cost = float(np.mean([by_ibs[cell] - by_concordance[cell] for cell in by_ibs]))
    return dict(zip(_FINDINGS, [spread(within=1), spread(within=0), cost], strict=True))


def _chosen(name: str, values: Sequence[str], known: Sequence[str]) -> list[str]:
    chosen = checked(name, values, conlist(one_of(*known), min_length=1))
    return [value for value in known if value in chosen]


def _require_scorable(problem: Problem, tensors: Tensors) -> None:
    null = problem.fit("aalen-johansen", catalogue.create("aalen-johansen", {}))
    if not problem.val.can_stop_early or not scores(null.predict(tensors.val), tensors, "val"):
        raise SurvhouseError(
            f"The validation rows of {tensors.path} cannot tell trials apart: they have too few events. "
            "Raise the setting `val`, or change the horizon."
        )


def _winners(cell: "CellTrials", trials: int, tensors: Tensors, stage: Path) -> list[dict[str, Any]]:
    """Save the trial that each criterion selects, and score it on the test rows: their only use."""
    finished, rows = cell.finished(trials), []
    for criterion in CRITERIA:
        number = cell.best(criterion, trials)
        if number is None:
            raise SurvhouseError(
                f"The loss became NaN in every trial of {cell.name}. Set a lower learning_rate."
            )
        fitted, folder = cell.fitted(number), stage / f"{cell.name}-by-{criterion}"
        predictions = fitted.predict(tensors.test)
        folder.mkdir()
        write_run(fitted, predictions, tensors, folder)
        by_cause = scores(predictions, tensors, "test")
        rows += [
            {"loss": cell.loss, "backbone": cell.backbone, "selected_by": criterion, "cause": cause}
            | by_cause.get(cause, dict.fromkeys(MEASURES))
            | dict(zip(["val_ibs", "val_concordance"], finished[number].values, strict=True))
            | {"trial": number, "trials": trials, "failed": sum(not t.values for t in finished.values())}
            | {"options": json.dumps(finished[number].params, sort_keys=True)}
            for cause in tensors.causes
        ]
    return rows


def _gains(rows: list[dict[str, Any]], criterion: str) -> dict[tuple[str, str], float]:
    """Each cell's test gain, averaged over the causes that have one."""
    gains = defaultdict(list)
    for row in rows:
        if row["selected_by"] == criterion and row["gain"] is not None:
            gains[row["loss"], row["backbone"]].append(row["gain"])
    return {cell: float(np.mean(values)) for cell, values in gains.items()}


def _describe(rows: list[dict[str, Any]], summary: dict[str, float | None], out: Path) -> str:
    gains = _gains(rows, "ibs")
    if not gains:
        return f"The winners are in {out}. With under {FEWEST_EVENTS} test events, they are not compared."
    losses, backbones = (dict.fromkeys(row[key] for row in rows) for key in ("loss", "backbone"))
    table = [[loss, *(gains[loss, backbone] for backbone in backbones)] for loss in losses]
    return "\n".join(
        [
            "Test gain, selected by integrated Brier score:",
            tabulate(table, ["loss", *backbones], floatfmt=".3f"),
            *(f"{_FINDINGS[key]}: {value:.3f}" for key, value in summary.items() if value is not None),
            f"The grid is in {out / GRID}",
        ]
    )
