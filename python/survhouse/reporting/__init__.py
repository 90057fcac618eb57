"""A report of an export and its scores that is safe to share.

export -> cohort (one landmark) -> sections of exhibits, each under the rule in `privacy` -> page and files
"""

from pathlib import Path

from survhouse.errors import SurvhouseError
from survhouse.tensors.load import Tensors, load


def report(
    tensors: str | Path | Tensors,
    out: str | Path,
    scores: str | Path | None = None,
    sweep: str | Path | None = None,
    *,
    landmark: int | None = None,
) -> Path:
    """Write the page `out`, and its figures and tables to the folder `NAME_files` beside it. Returns `out`.

    `scores` and `sweep` are the output folders of `evaluate` and `sweep`. `landmark` defaults to the first.
    """
    # Imported here because every export imports this package, for its three figures alone.
    from survhouse.reporting.cohort import Cohort
    from survhouse.reporting.page import write_page
    from survhouse.reporting.scores import SavedScores
    from survhouse.reporting.sections import exhibits
    from survhouse.reporting.sweep import read_grid

    out = Path(out).expanduser()
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise SurvhouseError(f"--out must name an HTML file, such as report.html; got {out}.")
    tensors = tensors if isinstance(tensors, Tensors) else load(tensors)
    cohort = Cohort(tensors, landmark)
    scored = None if scores is None else SavedScores(scores, tensors)
    grid = None if sweep is None else read_grid(sweep, tensors)
    write_page(out, cohort, exhibits(cohort, scored, grid))
    return out
