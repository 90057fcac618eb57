"""A sweep's grid: the test gain of each loss on each backbone."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from survhouse.errors import SurvhouseError
from survhouse.evaluation.models import match
from survhouse.evaluation.tables import Row
from survhouse.predictions import FILE_NAME
from survhouse.provenance import Record, inputs_offered
from survhouse.reporting import canvas, model_inputs
from survhouse.reporting.exhibits import Chart, Exhibit, rounded
from survhouse.reporting.privacy import FEWEST
from survhouse.reporting.scores import read_table, where
from survhouse.reporting.wording import capitalised, number
from survhouse.tensors.load import Tensors

_NUMBERS = ("cause", "ibs", "gain", "concordance", "trials")


@dataclass(frozen=True)
class SweepGrid:
    rows: list[Row]
    inputs: Record | None  # of its models, where they are known


def read_grid(folder: str | Path, tensors: Tensors) -> SweepGrid:
    path = Path(folder).expanduser()
    path = path if path.suffix == ".csv" else path / "sweep.csv"
    rows = read_table(path, ("loss", "backbone", "selected_by", *_NUMBERS), _NUMBERS)
    if {row["cause"] for row in rows} != set(tensors.causes):
        raise SurvhouseError(
            f"{path} has other causes than the export in {tensors.path}. Give its own sweep."
        )
    # The winners share their task, rows and inputs, so one of them speaks for the sweep.
    winner = path.with_name("{loss}-{backbone}-by-{selected_by}".format(**rows[0])) / FILE_NAME
    if not winner.is_file():
        return SweepGrid(rows, None)
    try:
        [model], scored = match(winner, tensors, "test", None, ignore_unknown_stays=False)
        if len(scored) != len(model.predictions.stay_ids):
            raise SurvhouseError("It has more test rows.")
    except SurvhouseError as error:
        raise SurvhouseError(f"{path} is not a sweep of the export in {tensors.path}. {error}") from None
    return SweepGrid(rows, model.predictions.provenance.model.get("inputs"))


def sweep_grid(sweep: SweepGrid, tensors: Tensors) -> Iterator[Exhibit]:
    test = tensors.test
    causes = {
        cause: capitalised(name)
        for cause, name in tensors.causes.items()
        if len(np.unique(test.patient_ids[test.events == cause])) >= FEWEST
    }
    rows = [row for row in sweep.rows if row["cause"] in causes and row["gain"] is not None]
    if not rows:
        yield f"The sweep's grid is not shown: each outcome has fewer than {FEWEST} test patients."
        return
    losses, backbones = (list(dict.fromkeys(row[key] for row in rows)) for key in ("loss", "backbone"))
    height, columns = max(0.6, 0.3 * len(losses)), 2 if len(backbones) < 4 else 1
    figure, grid = canvas.panels(
        [f"{name}: test gain of each loss" for name in causes.values()],
        "Backbone",
        "",
        columns=columns,
        height=height,
        names=losses,
    )
    for axes, cause in zip(grid, causes, strict=True):
        gains = np.full((len(losses), len(backbones)), np.nan)
        for row in where(rows, cause=cause, selected_by="ibs"):
            place = losses.index(row["loss"]), backbones.index(row["backbone"])
            gains[place] = row["gain"]
            axes.text(place[1], place[0], number(row["gain"], 3), ha="center", va="center")
        edges = (np.arange(size + 1) - 0.5 for size in reversed(gains.shape))
        shades = LinearSegmentedColormap.from_list("pale", ["#f7fbff", "#6baed6"])  # black text reads on it
        axes.pcolormesh(*edges, gains, cmap=shades, edgecolors="white", linewidth=1)
        room = axes.get_position().width * canvas.WIDTH / len(backbones)
        axes.set_xticks(range(len(backbones)), [canvas.fitted(name, max(room, 0.4)) for name in backbones])
        axes.grid(False)
    note = (
        f"Test gain of each loss (rows) on each backbone, tuned with {rows[0]['trials']:g} trials and "
        "selected by validation IBS. Darker is better. The table also has the winners by concordance."
    )
    if sweep.inputs is None:
        note += " The sweep does not record its inputs."
    elif sweep.inputs != inputs_offered(tensors.manifest):
        note += f" Its inputs were not this export's, but these: {model_inputs.in_words(sweep.inputs)}."
    header = ["Outcome", "Loss", "Backbone", "Selected by", "IBS", "Gain", "Concordance"]
    table = [
        [causes[row["cause"]], row["loss"], row["backbone"], row["selected_by"]]
        + [rounded(row[name]) for name in ("ibs", "gain", "concordance")]
        for row in rows
    ]
    yield Chart("sweep_grid", "Losses and backbones", figure, note, header, table)
