"""When outcomes happen. Curves and histograms share their steps, so that neither refines the other."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from survhouse.metrics import Sample, aalen_johansen
from survhouse.reporting import canvas
from survhouse.reporting.cohort import Cohort
from survhouse.reporting.exhibits import Chart, rounded
from survhouse.reporting.privacy import FEWEST, HIDDEN, merged, spaced_counts
from survhouse.reporting.wording import capitalised, listed

HOURS = "Time from the start of the stay (h)"
TOO_FEW = f"No outcome is drawn: too few patients had one. Each step needs {FEWEST}."
_TICK_HOURS = (1, 2, 3, 6, 12, 24, 48, 72, 168, 336, 720, 1440, 2190, 4380, 8760)
_MOST_TICKS, _STEPS_PER_TICK = 10, 6


@dataclass(frozen=True)
class Steps:
    """One outcome's stays, counted over (edge, next edge]."""

    index: int  # the cause less 1; censoring comes last
    name: str
    edges: np.ndarray
    stays: np.ndarray


def steps_of(cohort: Cohort) -> list[Steps]:
    """Each cause, and early censoring, in steps of at least 11 patients."""
    classes = {name: cohort.events == code for code, name in cohort.tensors.causes.items()}
    is_censored, is_early = cohort.events == 0, cohort.durations < cohort.tensors.horizon
    if cohort.people(is_censored & ~is_early) >= FEWEST:  # the bars would give away a smaller rest
        classes["censored before the horizon"] = is_censored & is_early
    in_pool = {index for group in cohort.outcomes if len(group.classes) > 1 for index in group.classes}
    found = []
    for index, (name, rows) in enumerate(classes.items()):
        edges = _edges(cohort.durations[rows], cohort.patients[rows], _ticks(cohort))
        if index in in_pool:  # its total would give away that of the small outcome pooled with it
            edges = edges[:-1]
        if len(edges) > 1:
            stays = np.diff([0, *np.searchsorted(np.sort(cohort.durations[rows]), edges[1:], side="right")])
            found.append(Steps(index, capitalised(name), np.array(edges), stays))
    return found


def survival_curve(cohort: Cohort, steps: list[Steps]) -> Chart | str:
    causes = cohort.tensors.causes
    steps = [each for each in steps if each.index < len(causes)]
    if not steps:
        return TOO_FEW
    is_single, ticks = len(causes) == 1, _ticks(cohort)
    measure = "Event-free (%)" if is_single else "Cumulative incidence (%)"
    legend = {each.name: canvas.look(each.index) for each in steps}
    figure, [axes] = canvas.panels(
        [f"Event: {causes[1]}" if is_single else ""],
        HOURS,
        measure,
        height=2.9,
        legend={} if is_single else legend,
        bottom=0.42,
    )
    at_risk = _at_risk(cohort, steps)
    rows: list[list[object]] = []
    for each in steps:
        curves = 100 * incidence_with_interval(cohort.durations, cohort.events, each.index + 1, each.edges)
        curves = np.round(100 - curves[[0, 2, 1]] if is_single else curves, 2)
        canvas.line_with_band(axes, [each.edges, *curves], legend[each.name])
        rows += [[each.name, *map(rounded, point)] for point in zip(each.edges, *curves, strict=True)]
    rows += [["At risk", tick, text, "", ""] for tick, text in at_risk.items()]
    axes.set(xticks=ticks, xlim=(ticks[0], ticks[-1]), ylim=(None, None) if is_single else (0, None))
    axes.text(0, -0.18, "Stays at risk", ha="center", va="top", weight="bold", transform=axes.transAxes)
    for tick, text in at_risk.items():
        axes.text(tick, -0.235, text, ha="center", va="top", size=7.5, transform=axes.get_xaxis_transform())

    title = "Kaplan-Meier curve" if is_single else "Aalen-Johansen curves"
    note = (
        "Bands are pointwise 95% intervals that take stays as independent. Estimates are joined by straight "
        f"lines, between times at least {FEWEST} patients' events apart."
    )
    if any(not text[0].isdigit() for text in at_risk.values()):
        note += f" A number at risk that would reveal a small count is rounded (≈) or withheld ({HIDDEN})."
    if absent := [name for code, name in causes.items() if all(each.index != code - 1 for each in steps)]:
        note += f" Too few events to draw: {listed(absent)}."
    if any(each.edges[-1] < ticks[-1] for each in steps):
        note += " A curve stops early where its end would reveal the count of a rarer outcome."
    return Chart("survival_curve", title, figure, note, ["Outcome", "Hours", measure, "Low", "High"], rows)


def duration_histogram(cohort: Cohort, steps: list[Steps]) -> Chart | str:
    if not steps:
        return TOO_FEW
    ticks = _ticks(cohort)
    figure, grid = canvas.panels([each.name for each in steps], HOURS, "Stays per hour", height=1.6)
    rows: list[list[object]] = []
    for axes, each in zip(grid, steps, strict=True):
        heights = each.stays / np.diff(each.edges)
        axes.stairs(heights, each.edges, fill=True, color=canvas.look(each.index)["color"], alpha=0.85)
        axes.vlines(each.edges[1:-1], 0, np.minimum(heights[1:], heights[:-1]), "white", linewidth=0.4)
        axes.set(xticks=ticks[:: 1 if len(grid) == 1 else 2], xlim=(ticks[0], ticks[-1]))
        spans = zip(pairwise(each.edges), each.stays.tolist(), strict=True)
        rows += [[each.name, *map(rounded, span), stays] for span, stays in spans]
    note = (
        f"A bar's area is its number of stays. Bars are widened until each holds {FEWEST} patients. "
        "Stays with no event by the horizon are not drawn."
    )
    columns = ["Outcome", "After (h)", "Up to (h)", "Stays"]
    return Chart("duration_histogram", "Durations by outcome", figure, note, columns, rows)


@np.errstate(divide="ignore", invalid="ignore")
def incidence_with_interval(
    durations: np.ndarray, events: np.ndarray, cause: int, times: np.ndarray
) -> np.ndarray:
    """(3, J) the Aalen-Johansen estimate, and its log-log 95% interval from the delta method's variance."""
    seen = np.unique(durations)
    curves = aalen_johansen((durations, events), seen)
    at_risk, leaving = (table[..., 0] for table in Sample(durations, events).life_table(seen))
    curve, cases, ended = curves[cause - 1], leaving[cause], leaving[1:].sum(axis=0)
    event_free_before = np.r_[1, 1 - curves.sum(axis=0)[:-1]]
    last = np.searchsorted(seen, times, side="right")

    def summed(terms: np.ndarray) -> np.ndarray:
        return np.r_[0, terms.cumsum()][last]

    value = np.r_[0, curve][last]
    greenwood = np.where(at_risk > ended, ended / (at_risk * (at_risk - ended)), 0)
    jump = event_free_before * cases / at_risk**2
    variance = (
        value**2 * summed(greenwood)
        - 2 * value * summed(curve * greenwood + jump)
        + summed(curve**2 * greenwood + 2 * curve * jump + jump * event_free_before * (1 - cases / at_risk))
    )
    spread = np.nan_to_num(1.959964 * np.sqrt(variance) / ((1 - value) * -np.log1p(-value)), posinf=0)
    return 1 - (1 - value) ** np.exp(np.outer([0, -1, 1], spread))


def _at_risk(cohort: Cohort, steps: list[Steps]) -> dict[float, str]:
    """Exact only at an edge of every cause's steps: elsewhere it would split one."""
    first, *later = _ticks(cohort)
    durations, is_censored = cohort.durations, cohort.events == 0
    counts = [int(((durations > tick) | (durations == tick) & is_censored).sum()) for tick in later]
    n_causes = len(np.unique(cohort.events[~is_censored]))
    exact = [sum(tick in each.edges for each in steps) == n_causes for tick in later]
    return dict(zip([first, *later], spaced_counts([len(durations), *counts], [True, *exact]), strict=True))


def _ticks(cohort: Cohort) -> list[float]:
    start, end = cohort.origin, cohort.tensors.horizon
    least = (end - start) / _MOST_TICKS
    step = next((hours for hours in _TICK_HOURS if hours >= least), np.ceil(least))
    return [start, *np.arange(start + step, end - 0.7 * step, step).tolist(), end]


def _edges(durations: np.ndarray, patients: np.ndarray, ticks: list[float]) -> list[float]:
    """Merge between ticks first, so that as many ticks as possible are edges."""
    order = np.argsort(durations)
    durations, patients = durations[order], patients[order]

    def is_enough(start: float, end: float) -> bool:
        first, last = np.searchsorted(durations, [start, end], side="right")
        return len(set(patients[first:last].tolist())) >= FEWEST

    fine = np.unique([np.linspace(start, end, _STEPS_PER_TICK + 1) for start, end in pairwise(ticks)])
    spans = pairwise(merged(ticks, is_enough))
    return sorted(
        {edge for a, b in spans for edge in merged(fine[(fine >= a) & (fine <= b)].tolist(), is_enough)}
    )
