"""The comparison of models, as figures: a panel for each cause, or for each cause and time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from survhouse.evaluation.tables import Row
from survhouse.reporting import canvas
from survhouse.reporting.exhibits import Chart, Exhibit, rounded
from survhouse.reporting.outcomes import HOURS
from survhouse.reporting.privacy import FEWEST, merged
from survhouse.reporting.scores import SavedScores, values, where
from survhouse.reporting.wording import capitalised

_ESTIMATE = ("value", "low", "high")
_NO_ONE: dict[str, Any] = {"color": "black", "linewidth": 0.7, "linestyle": ":"}
_REFERENCE: dict[str, Any] = {"color": canvas.GREY, "linewidth": 0.9, "linestyle": "--"}
_ORDER = {
    "True": " The order of the models is the same throughout.",
    "False": " The order of the models changes, so it rests on what is assumed about censoring.",
}


class ModelCharts:
    def __init__(self, scores: SavedScores, landmark: float) -> None:
        self.scores, self.landmark = scores, landmark
        self.causes = {cause: capitalised(name) for cause, name in scores.causes_shown(landmark).items()}
        best = scores.ranked(landmark, self.causes)[: len(canvas.COLOURS)]
        self.legend = {model: canvas.look(index) for index, model in enumerate(best)}
        self.moments = {
            f"{name} by {time:g} h": (cause, time)
            for cause, name in self.causes.items()
            for time in _three_of(scores.times_shown(landmark, cause))
        }

    def __iter__(self) -> Iterator[Exhibit]:
        if not self.causes:
            return
        if len(self.legend) < len(self.scores.settings["models"]):
            yield f"Figures show the {len(self.legend)} models with the lowest IBS."
        yield self.over_time("brier", "Brier score")
        yield self.over_time("auc", "AUC")
        if self.moments:
            yield self.calibration()
            yield self.decision_curves()
        yield self.censoring()

    def _rows(self, table: str, **wanted: object) -> list[Row]:
        return self.scores.rows(table, landmark=self.landmark, **wanted)

    def over_time(self, metric: str, label: str) -> Chart:
        figure, grid = canvas.panels(list(self.causes.values()), HOURS, label, legend=self.legend)
        rows: list[list[object]] = []
        for axes, (cause, name) in zip(grid, self.causes.items(), strict=True):
            found = self._rows("over_time", cause=cause, metric=metric)
            times = self._spaced(sorted({row["time"] for row in found}), cause)
            for model, style in self.legend.items():
                points = values(
                    [r for r in where(found, model=model) if r["time"] in times], "time", *_ESTIMATE
                )
                canvas.line_with_band(axes, points.round(4), style)
                rows += [[name, model, *_cells(point)] for point in points.T]
        note = f"Bands are 95% intervals. Points are at least {FEWEST} patients' events apart."
        header = ["Outcome", "Model", "Hours", label, "Low", "High"]
        return Chart(f"{metric}_over_time", f"{label} over time", figure, note, header, rows)

    def _spaced(self, times: list[float], cause: int) -> list[float]:
        def is_enough(start: float, end: float) -> bool:
            return self.scores.are_enough(self.scores.cases(self.landmark, cause, start, end))

        return merged([-np.inf, *times], is_enough)

    def calibration(self) -> Chart:
        legend = {**self.legend, "(perfect)": _REFERENCE}
        figure, grid = canvas.panels(
            list(self.moments), "Predicted risk (%)", "Observed risk (%)", height=2.4, legend=legend
        )
        rows: list[list[object]] = []
        for axes, (title, (cause, time)) in zip(grid, self.moments.items(), strict=True):
            for model, style in self.legend.items():
                bins = _merged_bins(self._rows("calibration", cause=cause, time=time, model=model))
                predicted, observed, low, high = points = (100 * bins).round(1)
                axes.vlines(predicted, low, high, style["color"], linewidth=0.8, alpha=0.6)
                axes.plot(predicted, observed, **style, linewidth=1)
                rows += [[title, model, *_cells(point)] for point in points.T]
            top = min(101, max(1, axes.get_xlim()[1], axes.get_ylim()[1]))
            axes.plot([0, top], [0, top], **_REFERENCE, zorder=1)
            axes.set(xlim=(0, top), ylim=(0, top))
        note = (
            f"Stays are grouped by tenths of predicted risk, and groups are merged until each has "
            f"{FEWEST} stays with the outcome and {FEWEST} without. Bars are 95% intervals, approximate "
            "for merged groups."
        )
        header = ["Outcome", "Model", "Predicted (%)", "Observed (%)", "Low", "High"]
        return Chart("calibration", "Calibration", figure, note, header, rows)

    def decision_curves(self) -> Chart:
        everyone = "(treat everyone)"
        legend = {**self.legend, everyone: _REFERENCE, "(treat no one)": _NO_ONE}
        figure, grid = canvas.panels(
            list(self.moments), "Risk threshold (%)", "Net benefit per stay", legend=legend
        )
        n_stays = self._rows("outcomes")[0]["rows"]
        rows: list[list[object]] = []
        for axes, (title, (cause, time)) in zip(grid, self.moments.items(), strict=True):
            found = self._rows("decision_curves", cause=cause, time=time)
            lines = {model: where(found, model=model, metric="net_benefit") for model in self.legend}
            lines[everyone] = where(found, model=next(iter(self.legend)), metric="net_benefit_treat_all")
            useful = [row for row in found if (row["value"] or 0) * n_stays >= FEWEST]
            last = max((row["threshold"] for row in useful), default=0)
            for name, line in lines.items():
                points = values([row for row in line if row["threshold"] <= last], "threshold", "value")
                points = (points * [[100], [1]]).round(3)
                axes.plot(*points, **legend[name], markevery=3)
                rows += [[title, name, *_cells(point)] for point in points.T]
            top = round(max((row["value"] for row in useful), default=0.1), 3)
            axes.axhline(0, **_NO_ONE)
            axes.set(xlim=(0, 100 * last + 1), ylim=(-0.12 * top, 1.08 * top + 0.001))
        note = (
            "Net benefit of acting on every stay whose predicted risk reaches the threshold. Curves end "
            f"where no model's net benefit amounts to {FEWEST} stays."
        )
        header = ["Outcome", "Model", "Threshold (%)", "Net benefit"]
        return Chart("decision_curves", "Decision curves", figure, note, header, rows)

    def censoring(self) -> Exhibit:
        [summary] = self._rows("censoring")
        if summary["censored"] < FEWEST:
            return (
                f"Sensitivity to censoring is not drawn: fewer than {FEWEST} scored stays, or none, were "
                "censored before the horizon."
            )
        label = "Dependence of censoring (Kendall's tau)"
        figure, grid = canvas.panels(
            list(self.causes.values()), label, "Integrated Brier score", legend=self.legend
        )
        rows: list[list[object]] = []
        for axes, (cause, name) in zip(grid, self.causes.items(), strict=True):
            for model, style in self.legend.items():
                points = values(self._rows("dependence", cause=cause, model=model), "kendall_tau", *_ESTIMATE)
                canvas.line_with_band(axes, points.round(4), style)
                axes.set_xticks(points[0])
                rows += [[name, model, *_cells(point)] for point in points.T]
        note = (
            "The IBS if a Clayton copula tied censoring to the event time, with 95% intervals. No data "
            f"can say how strong that tie is.{_ORDER.get(summary['order_survives'], '')}"
        )
        header = ["Outcome", "Model", "Kendall's tau", "IBS", "Low", "High"]
        return Chart("censoring_sensitivity", "Sensitivity to censoring", figure, note, header, rows)


def _merged_bins(bins: list[Row]) -> np.ndarray:
    """(4, groups) predicted risk, observed risk and its bounds. Merged bins' errors add as if independent."""
    stays, events, predicted, observed, low, high = values(bins, "rows", "events", "predicted", *_ESTIMATE)

    def is_enough(start: int, end: int) -> bool:
        return min(events[start:end].sum(), (stays - events)[start:end].sum()) >= FEWEST

    points = []
    for start, end in pairwise(merged(range(len(bins) + 1), is_enough)):
        part = slice(start, end)
        weights = stays[part] / stays[part].sum()
        risk = weights @ observed[part]
        below, above = (np.linalg.norm(weights * (bound - observed)[part]) for bound in (low, high))
        points.append([weights @ predicted[part], risk, risk - below, risk + above])
    return np.reshape(points, (-1, 4)).T


def _cells(point: np.ndarray) -> list[float | str]:
    return [rounded(value) if np.isfinite(value) else "" for value in point]


def _three_of(times: Sequence[float]) -> list[float]:
    return sorted({times[0], times[len(times) // 2], times[-1]}) if times else []
