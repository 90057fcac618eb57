"""What a report is made of: tables, charts and sentences. Tables and charts write their own files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from survhouse.reporting import canvas
from survhouse.reporting.privacy import FOOTNOTE, HIDDEN
from survhouse.reporting.wording import MINUS, printable
from survhouse.spreadsheet import cell, write_csv

_ROWS_ON_A_PAGE = 45
_LATEX = str.maketrans(
    {
        **{letter: "\\" + letter for letter in "#$%&_{}"},
        **{letter: "{" + letter + "}" for letter in "[]*"},  # after \\ these would be its options
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "≈": r"$\approx$",
        MINUS: "$-$",
    }
)


@dataclass(frozen=True)
class Table:
    """A row of one cell is a heading over the rows after it. The first `labels` columns are not numbers."""

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""
    labels: int = 1

    @property
    def footnote(self) -> str:
        has_hidden = any(HIDDEN in row for row in self.rows)
        return f"{self.note} {FOOTNOTE if has_hidden else ''}".strip()

    def save(self, folder: Path) -> None:
        rows = (dict(zip(self.columns, row, strict=False)) for row in self.rows)
        write_csv(folder / f"{self.name}.csv", self.columns, rows)
        (folder / f"{self.name}.tex").write_text(self._latex(), encoding="utf-8")

    def _latex(self) -> str:
        def line(row: Sequence[object]) -> str:
            if len(row) == 1:
                return rf"\multicolumn{{{len(self.columns)}}}{{l}}{{\textit{{{_escaped(row[0])}}}}} \\"
            return " & ".join(map(_escaped, row)) + r" \\"

        caption = rf"\caption{{{_escaped(self.title)}. {_escaped(self.footnote)}}}"
        alignment, head = ("l" * self.labels).ljust(len(self.columns), "r"), line(self.columns)
        if len(self.rows) > _ROWS_ON_A_PAGE:
            start = [rf"{{\footnotesize\begin{{longtable}}{{{alignment}}}", rf"{caption} \\"]
            rule, end = r"\midrule\endhead", r"\end{longtable}}"
        else:
            start = [r"\begin{table}\centering\footnotesize", caption, rf"\begin{{tabular}}{{{alignment}}}"]
            rule, end = r"\midrule", r"\end{tabular}\end{table}"
        body = [r"\toprule", head, rule, *map(line, self.rows), r"\bottomrule"]
        return "\n".join([r"% Needs \usepackage{booktabs,longtable}", *start, *body, end, ""])


@dataclass(frozen=True)
class Chart:
    """A figure, with the columns and rows of the numbers that it draws."""

    name: str
    title: str
    figure: Figure
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    def save(self, folder: Path) -> None:
        for suffix in ("png", "svg"):
            canvas.save(self.figure, folder / f"{self.name}.{suffix}")
        Table(self.name, self.title, self.columns, self.rows).save(folder)


Exhibit = Table | Chart | str


def rounded(value: float | None, decimals: int = 4) -> float | str:
    """A number for a chart's table, where NaN marks one that is withheld."""
    if value is None:
        return ""
    return HIDDEN if value != value else round(float(value), decimals) + 0.0


def _escaped(value: object) -> str:
    return printable(value if isinstance(value, str) else cell(value)).translate(_LATEX)
