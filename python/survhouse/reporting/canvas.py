"""How every figure looks. Layouts are fixed, in inches: that is several times faster than fitting them."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from survhouse.reporting.wording import printable

WIDTH = 7.2  # two columns of a journal
GREY = "#6b6b6b"
# Okabe and Ito's palette for colour-blind readers, less its yellow. Markers repeat what colours say.
COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vPX"
_LETTERS_PER_INCH = 13
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # spares measuring the axes to place a title
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.2,
    "legend.frameon": False,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "survhouse",  # the same figure gives the same bytes
}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save within this, so that no matplotlibrc changes the result."""
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    with mpl.rc_context(defaults | _STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG still has the letter
        yield


def save(figure: Figure, path: Path, dpi: int = 300) -> None:
    if path.suffix == ".svg":
        figure.savefig(path, metadata={"Date": None, "Creator": None, "Type": None, "Format": None})
    else:
        figure.savefig(path, dpi=dpi, metadata={"Software": None}, pil_kwargs={"compress_level": 3})


def look(index: int) -> dict[str, Any]:
    """The colour and marker of the series with this number."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def fitted(text: str, inches: float) -> str:
    """Text cut in the middle to fit a width: long names tend to differ at their ends."""
    text, room = printable(text), int(inches * _LETTERS_PER_INCH)
    return text if len(text) <= room else f"{text[: room // 2]}…{text[-((room - 1) // 2) :]}"


def panels(
    titles: Sequence[str],
    x_label: str,
    y_label: str,
    *,
    columns: int = 2,
    height: float = 1.9,
    legend: Mapping[str, Mapping[str, Any]] | None = None,
    names: Sequence[str] = (),
    bottom: float = 0.0,
) -> tuple[Figure, list[Axes]]:
    """A grid with a panel for each title. `names` label the rows of each panel, from the top."""
    columns = min(columns, len(titles))
    names = [fitted(name, 2.4) for name in names]
    left = 0.35 + max(map(len, names)) / _LETTERS_PER_INCH if names else 0.8
    gap = 0.3 if names else 0.7
    width = (WIDTH - left - 0.3 - gap * (columns - 1)) / columns
    labels = [fitted(label, 2.8) for label in legend or ()]
    across = int((WIDTH - 0.3) / (0.5 + max(map(len, labels), default=0) / _LETTERS_PER_INCH))
    top, pitch = 0.05 + 0.19 * math.ceil(len(labels) / across), height + 0.62
    total = top + pitch * math.ceil(len(titles) / columns) + 0.17 + bottom
    figure, grid = Figure((WIDTH, total)), []
    for index, title in enumerate(titles):
        row, column = divmod(index, columns)
        x, y = left + column * (width + gap), total - top - row * pitch - 0.3 - height
        axes = figure.add_axes((x / WIDTH, y / total, width / WIDTH, height / total))
        axes.set_title(fitted(title, width + 0.1))
        axes.xaxis.set_major_locator(MaxNLocator(8 if width > 4 else 6, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(6 if height > 1.5 else 4, steps=[1, 2, 5, 10]))
        axes.grid(axis="x" if names else "y")
        if index + columns >= len(titles):
            axes.set_xlabel(x_label)
            axes.xaxis.set_label_coords(0.5, -0.27 / height)
        axes.set_ylabel(y_label if column == 0 else "")
        axes.yaxis.set_label_coords(-(0.55 if y_label else 0.4) / width, 0.5)
        if names:
            shown = names if column == 0 else []
            axes.set_yticks(range(len(shown)), shown)
            axes.set_ylim(len(names) - 0.5, -0.5)
            axes.tick_params(axis="y", length=0)
        grid.append(axes)
    if legend:
        handles = [Line2D([], [], **style) for style in legend.values()]
        figure.legend(handles, labels, loc="upper center", ncols=across, borderaxespad=0.2, columnspacing=1.4)
    return figure, grid


def line_with_band(axes: Axes, points: ArrayLike, style: Mapping[str, Any]) -> None:
    """`points` has four rows: x, the value and its two bounds. NaN leaves a gap."""
    x, value, low, high = np.asarray(points)
    axes.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
    axes.plot(x, value, markevery=math.ceil(len(value) / 12), **style)


def notice(text: str) -> Figure:
    """Stands in for a figure that cannot be drawn."""
    figure = Figure((WIDTH, 1.2))
    figure.text(0.5, 0.5, text, ha="center", va="center", color=GREY, fontsize=10)
    return figure
