"""Who is in the cohort, by split and by outcome. Both tables share a total, so they are protected as one."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from survhouse.reporting.cohort import Cohort
from survhouse.reporting.exhibits import Exhibit, Table
from survhouse.reporting.moments import Moments, columns_of
from survhouse.reporting.privacy import FEWEST, HIDDEN, is_small, suppress
from survhouse.reporting.wording import mean_and_sd, plain, with_unit
from survhouse.tensors.load import Split

_MOST_LEVELS, _COMMONEST_CODES = 12, 10
_GROUP_COLUMNS = ("age_band", "sex", "race", "unit", "year_group")
Row = list[str]


class Crosstab:
    """Cells for the columns: all stays, each split, then each outcome."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.groups = cohort, [cohort.everyone, *cohort.splits, *cohort.outcomes]
        self.stays = np.array([group.rows.sum() for group in self.groups])
        column = np.arange(len(self.groups))
        is_outcome = column > len(cohort.splits)
        self._sums = np.where(column == 0, -1, [~is_outcome, is_outcome])

    def levels(self, members: Sequence[np.ndarray]) -> list[Row]:
        """A row of "n (%)" for each of some sets of stays, which together hold every stay once."""
        cells = [rows & group.rows for rows in members for group in self.groups]
        counts = np.array([np.count_nonzero(cell) for cell in cells])
        across = np.kron(np.eye(len(members)), self._sums)
        down = np.tile(np.eye(len(self.groups)), len(members))
        hidden = suppress(counts, np.r_[across, down], is_small([self.cohort.people(cell) for cell in cells]))
        shares = 100 * counts / np.tile(self.stays, len(members))
        texts = [f"{count:,} ({share:.1f})" for count, share in zip(counts, shares, strict=True)]
        return np.where(hidden, HIDDEN, texts).reshape(len(members), -1).tolist()

    def means(self, moments: Moments) -> Row:
        """A row of "mean (SD)". One hidden mean would follow from the others, so it takes another with it."""
        mean, sd = moments.mean_and_sd()
        hidden = suppress(moments.count, self._sums, np.isnan(mean) & (moments.count > 0))
        return [
            HIDDEN if hide else mean_and_sd(*pair) if count else ""
            for hide, count, *pair in zip(hidden, moments.count, mean, sd, strict=True)
        ]

    def table(self, name: str, title: str, rows: Sequence[Row], note: str, by_outcome: bool = False) -> Table:
        first_outcome = 2 + len(self.cohort.splits)
        chosen = slice(first_outcome, None) if by_outcome else slice(2, first_outcome)
        header, *rows = [["Characteristic", *(group.name for group in self.groups)], *rows]
        return Table(name, title, header[:2] + header[chosen], [row[:2] + row[chosen] for row in rows], note)


def baseline(crosstab: Crosstab, statics: Moments) -> Iterator[Exhibit]:
    """`statics` is (the crosstab's groups, static features)."""
    cohort = crosstab.cohort
    features = [cohort.tensors.manifest["features"][column] for column in columns_of(cohort, "static")]
    sizes = [
        ["Stays", *(f"{count:,}" for count in crosstab.stays)],
        ["Patients", *(f"{cohort.people(group.rows):,}" for group in crosstab.groups)],
    ]
    rows = [["Measurements, mean (SD)"]] if features else []
    rows += [
        [with_unit(feature), *crosstab.means(statics[:, index])] for index, feature in enumerate(features)
    ]
    for name, values in _categories(cohort).items():
        rows += _section(crosstab, plain(name), _common_levels(cohort, values))
    outcomes = _section(crosstab, "Outcome", {group.name: group.rows for group in cohort.outcomes})
    note = "Percentages are of stays. Means are of observed values."
    yield crosstab.table(
        "baseline_by_split", "Baseline characteristics by split", sizes + rows + outcomes, note
    )
    if len(cohort.outcomes) > 1:
        title = "Baseline characteristics by outcome"
        yield crosstab.table("baseline_by_outcome", title, sizes + rows, note, by_outcome=True)
    else:
        yield f"There is no table by outcome: fewer than {FEWEST} patients had any but the commonest."


def coverage(crosstab: Crosstab) -> Exhibit:
    """How many stays have diagnoses and radiology reports."""
    cohort, train = crosstab.cohort, crosstab.cohort.tensors.train

    def row(label: str, has: np.ndarray) -> Row:
        return [label, *crosstab.levels([has, ~has])[0]]

    rows, codes = [], cohort.tensors.manifest["icd_codes"]
    if train.rad_mask is not None:
        rows.append(row("A radiology report", cohort.gather(lambda split: np.asarray(split.rad_mask) > 0)))
    if codes:
        has_any = cohort.gather(lambda split: np.asarray(split.icd).max(axis=1) > 0)
        rows.append(row("An earlier diagnosis in the vocabulary", has_any))
        has = cohort.gather(lambda split: np.asarray(split.icd)[:, :_COMMONEST_CODES] > 0).T
        common = [
            row(code, has) for code, has in zip(codes, has, strict=False) if cohort.people(has) >= FEWEST
        ]
        rows += [["Commonest codes (ICD version:code)"], *common] if common else []
    if not rows:
        return "This export has no diagnoses and no radiology reports."
    return crosstab.table("coverage", "Coverage of diagnoses and reports", rows, "Stays, n (%).")


def _section(crosstab: Crosstab, title: str, levels: dict[str, np.ndarray]) -> list[Row]:
    if len(levels) < 2:
        return []
    cells = crosstab.levels(list(levels.values()))
    return [[f"{title}, n (%)"], *([level, *row] for level, row in zip(levels, cells, strict=True))]


def _categories(cohort: Cohort) -> dict[str, np.ndarray]:
    """Each stay's value, "" if unknown, of the columns to stratify by and of the one-hot features."""
    features = cohort.tensors.manifest["features"]

    def decoded(columns: list[int], split: Split) -> np.ndarray:
        is_set = (split.x[:, 0, columns] > 0.5) & (split.mask[:, 0, columns] > 0)
        names = np.array(["", *(features[column]["category"] for column in columns)])
        return names[np.where(is_set.any(axis=1), is_set.argmax(axis=1) + 1, 0)]

    names = [name for name in _GROUP_COLUMNS if name in cohort.tensors.train.groups]
    values = {name: cohort.gather(partial(lambda name, split: split.groups[name], name)) for name in names}
    levels = [np.unique(each, return_inverse=True)[1] for each in values.values()]
    one_hot = columns_of(cohort, "category")
    for name in dict.fromkeys(features[column]["feature"] for column in one_hot):
        each = cohort.gather(partial(decoded, [c for c in one_hot if features[c]["feature"] == name]))
        # A coarser copy of a column above adds nothing, except small counts by subtraction.
        if name not in values and not any(_determines(level, each) for level in levels):
            values[name] = each
    return values


def _determines(level: np.ndarray, values: np.ndarray) -> bool:
    example = np.empty(level.max() + 1, values.dtype)
    example[level] = values
    return bool((example[level] == values).all())


def _common_levels(cohort: Cohort, values: np.ndarray) -> dict[str, np.ndarray]:
    """The name of a rare level is itself a patient's value, so rare levels share a row."""
    names, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    commonest = sorted(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
    kept = [
        i for i in commonest if names[i].lower() not in ("", "other") and cohort.people(level == i) >= FEWEST
    ]
    rest = ~np.isin(level, kept)
    return {str(names[i]): level == i for i in kept} | ({"Other or not recorded": rest} if rest.any() else {})
