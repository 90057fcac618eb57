"""What was left out on the way to the tensors: stays, values and features."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from survhouse.reporting import canvas
from survhouse.reporting.cohort import Cohort, landmarks_of
from survhouse.reporting.exhibits import Chart, Exhibit, Table
from survhouse.reporting.privacy import FOOTNOTE, count_text, is_small, spaced_counts, suppress
from survhouse.reporting.wording import capitalised, plain
from survhouse.tensors.load import SPLITS

_REASONS = {
    "not_first_stay": "Not the patient's first stay",
    "missing_start_or_end": "Start or end not recorded",
    "negative_duration": "Ended before it began",
    "absurd_duration": "Longer than 150 years",
    "missing_age": "Age not recorded",
    "below_min_age": "Younger than {min_age:g}",
    "above_max_age": "Older than {max_age:g}",
    "below_min_stay": "Stay shorter than {min_stay_hours:g} h",
    "left_before_landmark": "Left before {landmark:g} h",
    "outcome_by_landmark": "Outcome by {landmark:g} h",
    "outcome_by_start": "Outcome by the start of the stay",
    "cohort_filter": "Outside the cohort filter",
}
_LINE_INCHES = 0.17


def flow_diagram(cohort: Cohort) -> Chart:
    manifest, n_stays = cohort.tensors.manifest, len(cohort.events)
    steps = [s for s in manifest["attrition"] if s["landmark_hours"] == cohort.landmark and s["excluded"]]
    reasons = [
        _REASONS[reason].format(**manifest["settings"], landmark=cohort.landmark)
        if reason in _REASONS
        else plain(reason)
        for reason in (step["reason"] for step in steps)
    ]
    parts = [step["excluded"] for step in steps]
    counts = np.array([n_stays + sum(parts), sum(parts), *parts])
    sums = np.array([[-1, 1, *[0] * len(parts)], [0, -1, *[1] * len(parts)]])
    hidden = suppress(counts, sums, is_small(counts))
    start, excluded, *by_reason = map(count_text, counts.tolist(), hidden)
    exclusions = [("Excluded", excluded), *zip(reasons, by_reason, strict=True)]
    named = {f"Cohort at {cohort.landmark:g} h": cohort.everyone} | {
        split.name: split for split in cohort.splits
    }
    sizes = [
        (name, f"{group.rows.sum():,}", f"{cohort.people(group.rows):,}") for name, group in named.items()
    ]

    note = "A stay is counted under the first reason that applies."
    if empty := [name for name, places in cohort.places.items() if not len(places)]:
        note += f" Empty splits: {', '.join(empty)}."
    rows = [("All stays", start, ""), *((*row, "") for row in exclusions), *sizes]
    figure = _draw_flow(start, exclusions, sizes)
    note += f" {FOOTNOTE}" if hidden.any() else ""
    return Chart(
        "cohort_flow", "Flow of stays into the cohort", figure, note, ["Step", "Stays", "Patients"], rows
    )


def by_landmark(cohort: Cohort) -> Iterator[Table]:
    landmarks = landmarks_of(cohort.tensors)
    if len(landmarks) > 1:
        landmarks.sort(key=lambda hours: hours != cohort.landmark)  # its count is exact elsewhere
        stays = [
            sum(int((cohort.tensors[s].landmarks == hours).sum()) for s in SPLITS) for hours in landmarks
        ]
        rows = sorted(zip(landmarks, spaced_counts(stays, [True] * len(stays)), strict=True))
        note = (
            f"The other tables and figures describe the landmark at {cohort.landmark:g} h. "
            "A count is rounded (≈) if it is close to another."
        )
        yield Table("landmarks", "Stays at each landmark", ["Landmark (h)", "Stays"], rows, note)


def dropped(cohort: Cohort) -> Iterator[Exhibit]:
    manifest = cohort.tensors.manifest
    values: dict[str, dict[str, int]] = defaultdict(dict)
    for row in manifest["dropped_values"]:
        if row["landmark_hours"] == cohort.landmark:
            values[row["feature"]][row["reason"]] = row["n_values"]
    if reasons := sorted({reason for counts in values.values() for reason in counts}):
        rows = [[name, *(count_text(counts.get(r, 0)) for r in reasons)] for name, counts in values.items()]
        header = ["Feature", *map(plain, reasons)]
        yield Table("dropped_values", "Values dropped, by reason", header, rows, "Counts are of raw values.")
    else:
        yield "No value was dropped."
    # A feature's observed share is left out: it is often a small count in disguise.
    if rows := [
        [row["feature"], row["kind"], capitalised(row["reason"])] for row in manifest["dropped_features"]
    ]:
        yield Table("dropped_features", "Features dropped", ["Feature", "Kind", "Reason"], rows, labels=3)
    else:
        yield "No feature was dropped."
    if rows := [[plain(row["anomaly"]), count_text(row["stays"])] for row in manifest["anomalies"]]:
        yield Table("anomalies", "Stays kept despite inconsistent records", ["Anomaly", "Stays"], rows)


def _draw_flow(start: str, exclusions: list[tuple[str, str]], sizes: list[tuple[str, str, str]]) -> Figure:
    """Coordinates are inches from the top left."""
    side = _LINE_INCHES * len(exclusions) + 0.16
    cohort_top, middle = 1.0 + side, 2.4
    figure = Figure((canvas.WIDTH, cohort_top + 1.85))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, canvas.WIDTH), ylim=(cohort_top + 1.85, 0))
    axes.set_axis_off()

    def box(x: float, top: float, width: float, height: float, fill: str = "#e8f1f8") -> None:
        axes.add_patch(Rectangle((x - width / 2, top), width, height, fc=fill, ec=canvas.GREY, linewidth=0.7))

    def card(x: float, top: float, title: str, *lines: str) -> None:
        box(x, top, 2.1, _LINE_INCHES * len(lines) + 0.33)
        for index, text in enumerate([title, *lines]):
            y = top + 0.17 + _LINE_INCHES * index
            axes.text(x, y, text, ha="center", va="center", weight="normal" if index else "bold")

    def arrow(tail: tuple[float, float], head: tuple[float, float]) -> None:
        style = {"arrowstyle": "-|>", "color": canvas.GREY, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", head, tail, arrowprops=style)

    card(middle, 0.1, "All stays", f"{start} stays")
    arrow((middle, 0.6), (middle, cohort_top))
    arrow((middle, 0.8 + side / 2), (3.9, 0.8 + side / 2))
    box(5.45, 0.8, 3.1, side, "#f4f4f4")
    for index, (reason, count) in enumerate(exclusions):
        y, weight = 0.97 + _LINE_INCHES * index, "normal" if index else "bold"
        axes.text(4.12 if index else 4.0, y, canvas.fitted(reason, 2.5), va="center", weight=weight)
        axes.text(6.9, y, count, ha="right", va="center", weight=weight)
    places = [(1.25 + 2.35 * index, cohort_top + 1.1) for index in range(len(sizes) - 1)]
    for (x, top), (name, stays, patients) in zip([(middle, cohort_top), *places], sizes, strict=True):
        card(x, top, name, f"{stays} stays", f"{patients} patients")
    for x, top in places:
        axes.plot([middle, middle, x], [top - 0.43, top - 0.24, top - 0.24], color=canvas.GREY, linewidth=0.8)
        arrow((x, top - 0.24), (x, top))
    return figure
