"""What was measured: trajectories, how often, and how the splits differ. Imputed values never count."""

from itertools import product

import numpy as np
from matplotlib import colormaps

from survhouse.reporting import canvas
from survhouse.reporting.cohort import Cohort
from survhouse.reporting.exhibits import Chart, rounded
from survhouse.reporting.moments import Moments, columns_of, moments_of
from survhouse.reporting.outcomes import HOURS
from survhouse.reporting.privacy import FEWEST
from survhouse.reporting.wording import plain, unit_of

NO_DYNAMIC = "This export has no dynamic features."
_MOST_ROWS = 60  # of a figure; its table has them all
_ROW_INCHES = 0.135


def trajectories(cohort: Cohort, columns: list[int], most_panels: int = 12) -> Chart | str:
    """The most often observed of these dynamic columns, by outcome."""
    if not columns:
        return NO_DYNAMIC
    features = [cohort.tensors.manifest["features"][column] for column in columns]
    groups, edges = cohort.outcomes, _window_edges(cohort)
    moments = moments_of(cohort, groups, columns)
    mean, sd = moments.mean_and_sd()
    margin = 1.96 * sd / np.sqrt(moments.count.clip(1))
    curves, middles = np.array([mean, mean - margin, mean + margin]), (edges[1:] + edges[:-1]) / 2
    ranked = np.argsort(-moments.count.sum(axis=(0, 1)), kind="stable")
    drawn = [index for index in ranked if np.isfinite(mean[..., index]).any()][:most_panels]
    if not drawn:
        return f"No trajectory is drawn: no feature was observed in {FEWEST} patients of one outcome."
    legend = {group.name: canvas.look(group.classes[0]) for group in groups}
    titles = [plain(features[index]["name"]) for index in drawn]
    figure, grid = canvas.panels(titles, "Time in the stay (h)", "", columns=3, height=1.15, legend=legend)
    for axes, index in zip(grid, drawn, strict=True):
        for curve, group in zip(curves[..., index].swapaxes(0, 1), groups, strict=True):
            canvas.line_with_band(axes, [middles, *curve], legend[group.name])
        axes.set(xlim=edges[[0, -1]], xticks=_window_ticks(edges, 4))
        axes.set_ylabel(canvas.fitted(unit_of(features[index]) or "Value", 1.3))
    rows = [
        [feature["name"], unit_of(feature), group.name, middles[w], *map(rounded, curves[:, g, w, f])]
        for (f, feature), (g, group) in product(enumerate(features), enumerate(groups))
        for w in np.flatnonzero(moments.count[g, :, f])
    ]
    note = (
        "Means of observed values in each window, with 95% intervals, for the features observed most often. "
        f"A point needs {FEWEST} patients."
    )
    header = ["Feature", "Unit", "Outcome", "Hours", "Mean", "Low", "High"]
    return Chart("feature_trajectories", "Feature trajectories by outcome", figure, note, header, rows)


def measurements(cohort: Cohort, everyone: Moments, names: list[str]) -> Chart:
    """`everyone` is (windows, features), for the dynamic features with these names."""
    percent, edges = everyone.observed_percent(len(cohort.events)).round(1), _window_edges(cohort)
    drawn = np.argsort(-everyone.count.sum(axis=0), kind="stable")[:_MOST_ROWS]
    labels, height = [plain(names[index]) for index in drawn], max(0.8, _ROW_INCHES * len(drawn))
    figure, [axes] = canvas.panels([""], HOURS, "", height=height, names=labels, bottom=0.55)
    shades = colormaps["YlGnBu"].with_extremes(bad="#cccccc")
    mesh = axes.pcolormesh(
        edges, np.arange(len(drawn) + 1) - 0.5, percent.T[drawn], cmap=shades, vmin=0, vmax=100
    )
    mesh.set_rasterized(len(edges) > 25)
    axes.set_xticks(_window_ticks(edges, 12))
    axes.grid(False)
    box, total = axes.get_position(), figure.get_figheight()
    key = figure.add_axes((box.x0 + box.width / 4, 0.4 / total, box.width / 2, 0.09 / total))
    figure.colorbar(mesh, key, orientation="horizontal", label="Stays with a measurement in the window (%)")
    means = np.nansum(percent, axis=1) / 100  # of the cells shown, or it would give away the others
    note = (
        f"On average a stay has about {means[0]:.1f} of {len(names)} dynamic features measured in the first "
        f"window and {means[-1]:.1f} in the last. Grey cells are withheld.{_cut_note(len(names))}"
    )
    header = ["Feature", *(f"{start:g} to {start + edges[1] - edges[0]:g} h (%)" for start in edges[:-1])]
    rows = [[name, *map(rounded, cells)] for name, cells in zip(names, percent.T, strict=True)]
    return Chart("measurements_per_window", "Measurements per window", figure, note, header, rows)


@np.errstate(divide="ignore", invalid="ignore")
def missingness_and_drift(cohort: Cohort, by_split: Moments, names: list[str]) -> Chart:
    """`by_split` is (splits, windows, features), for the numeric features with these names."""
    n_windows, splits = by_split.count.shape[1], cohort.splits
    moments, is_static = by_split.over_windows(), np.arange(len(names)) >= len(columns_of(cohort, "dynamic"))
    repeats = np.where(is_static, n_windows, 1)  # a static value is repeated in each window
    moments = Moments(
        moments.count / repeats, moments.people, moments.total / repeats, moments.squares / repeats
    )
    stays = np.array([[group.rows.sum()] for group in splits])
    missing = (100 - moments.observed_percent(stays, n_windows // repeats)).round(1)
    mean, sd = moments.mean_and_sd()
    drift = np.where(np.isclose(mean, mean[0]), 0, (mean - mean[0]) / np.sqrt((sd**2 + sd[0] ** 2) / 2))
    drift = np.where(np.isfinite(drift), drift, np.nan).round(2)

    drawn = np.argsort(-moments.count.sum(axis=0) * repeats, kind="stable")[:_MOST_ROWS]
    legend = {group.name: canvas.look(index) | {"linestyle": ""} for index, group in enumerate(splits)}
    titles = ["Missingness", "Drift"][: len(splits)]
    labels, height = [plain(names[index]) for index in drawn], max(0.8, _ROW_INCHES * len(drawn))
    figure, grid = canvas.panels(
        titles, "Windows with no value (%)", "", height=height, legend=legend, names=labels
    )
    for index, style in enumerate(legend.values()):
        places = np.arange(len(drawn)) + 0.2 * (index - (len(splits) - 1) / 2)
        grid[0].plot(missing[index, drawn], places, **style)
        if index:
            grid[1].plot(drift[index, drawn], places, **style)
    grid[0].set_xlim(-3, 103)
    for axes in grid:
        axes.hlines(
            range(len(drawn)), 0, 1, "#eeeeee", linewidth=0.5, zorder=0, transform=axes.get_yaxis_transform()
        )
    note = "Numeric features only; the baseline table compares categories."
    if len(splits) > 1:
        grid[1].axvspan(-0.1, 0.1, color=canvas.GREY, alpha=0.12, linewidth=0)
        grid[1].set_xlabel("Standardised mean difference")
        note += (
            f" Drift is a split's observed mean less that of the {splits[0].name.lower()} split, over their "
            "pooled SD. The band marks ±0.1."
        )
    header = [
        "Feature",
        *(f"{group.name}: missing (%)" for group in splits),
        *(f"{group.name}: drift" for group in splits[1:]),
    ]
    rows = [[name, *map(rounded, [*missing[:, f], *drift[1:, f]])] for f, name in enumerate(names)]
    title = "Missingness and drift between splits"
    return Chart("missingness_and_drift", title, figure, note + _cut_note(len(names)), header, rows)


def _window_edges(cohort: Cohort) -> np.ndarray:
    hours = cohort.tensors.manifest["settings"]["window_size_hours"]
    return cohort.landmark + hours * np.arange(-cohort.tensors.train.x.shape[1], 1.0)


def _window_ticks(edges: np.ndarray, most: int) -> np.ndarray:
    return edges[:: -(-(len(edges) - 1) // most)]


def _cut_note(n_features: int) -> str:
    return f" The {_MOST_ROWS} most observed are drawn; the table has all." if n_features > _MOST_ROWS else ""
