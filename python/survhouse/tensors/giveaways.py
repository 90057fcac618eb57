"""Whether a column nearly gives away the outcome: an honest one shifts the odds, and a leak leaves no doubt.

Each sign must be both near to perfect and far beyond chance, so that small tables keep their columns.
"""

import numpy as np
from scipy import stats

CHANCE = 1e-7
CHANCE_OF_A_COPY = 1e-3  # two values that match the outcome in every row: no threshold was searched for
MIN_SEPARATION = 0.9  # sensitivity + specificity - 1; a normal marker needs an AUC of 0.99 for it
MIN_AGREEMENT = 0.96  # of two orders, by Spearman's rho or by Goodman and Kruskal's gamma
MIN_SHARE = 0.3  # of the rows, or their pairs, that a partial sign must cover
MIN_ROWS = 8  # fewer cannot beat chance
FEW_EVENTS = 20
# How many rows of an outcome a group would have had by chance, for having next to none to be a sign.
EXPECTED_BY_EMPTINESS, EXPECTED_BY_FLAG = 25, 100


def given_away(
    values: np.ndarray, is_category: bool, labels: list[np.ndarray], hours: np.ndarray
) -> str | None:
    """What the column gives away, if anything. `values` has NaN where empty, and numbers for categories.

    `labels` has each row's event: first as it was recorded at `hours`, then in any other form.
    """
    filled = ~np.isnan(values)
    outcomes = [events == code for events in labels for code in np.unique(events)]
    causes = [outcome for outcome in outcomes if not (outcome & (labels[0] == 0)).any()]
    is_flag = len(np.unique(values[filled])) == 2
    for prefix, column, rows in (("", values, filled), ("being empty ", filled, np.ones_like(filled))):
        column = column[rows].astype(float)
        if len(column) < MIN_ROWS or column.min() == column.max():
            continue
        has_order = bool(prefix) or not is_category
        if any(
            _separates(score, each[rows])
            for each in outcomes
            for score in _scores(column, has_order, each[rows])
        ):
            return f"{prefix}gives away the event"
        if prefix and any(_rules_out(column, each, EXPECTED_BY_EMPTINESS) for each in outcomes):
            return f"{prefix}gives away the event"
        # A high hazard can make an event all but certain, but no honest one makes it impossible.
        if (
            not prefix
            and is_flag
            and any(_rules_out(column, each[rows], EXPECTED_BY_FLAG) for each in causes)
        ):
            return "gives away the event"
        if _gives_time(column, has_order, labels[0][rows], hours[rows]):
            return f"{prefix}gives away the time"
    return None


def _scores(column: np.ndarray, has_order: bool, target: np.ndarray) -> list[np.ndarray]:
    """The column's order, either way, and for codes the target's mean in the other rows of each level."""
    scores = [column, -column] if has_order else []
    _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
    if not has_order or 2 < len(counts) <= len(column) / 4:
        others = np.bincount(level, target)[level] - target
        scores.append(np.where(counts[level] > 1, others / np.maximum(counts[level] - 1, 1), target.mean()))
    return scores


def _separates(score: np.ndarray, outcome: np.ndarray) -> bool:
    """Some threshold parts the rows with the outcome from the rest."""
    n_with, n_rows = outcome.sum(), len(outcome)
    if n_with in (0, n_rows):
        return False
    _, level = np.unique(-score, return_inverse=True)
    above, hits = np.bincount(level).cumsum(), np.bincount(level, outcome).cumsum()
    separation = hits / n_with - (above - hits) / (n_rows - n_with)
    best = separation.argmax()
    # With a rare outcome, a tenth of the rest would outnumber it.
    is_sharp = separation[best] >= MIN_SEPARATION and hits[best] >= above[best] / 2
    chance = CHANCE_OF_A_COPY if len(above) == 2 and separation[best] == 1 else CHANCE
    return bool(is_sharp and stats.hypergeom.sf(hits[best] - 1, n_rows, n_with, above[best]) < chance)


def _rules_out(flag: np.ndarray, outcome: np.ndarray, min_expected: int) -> bool:
    """One side of a column with two values all but never has the outcome."""
    for side in (flag == flag.min(), flag == flag.max()):
        expected = side.sum() * outcome.mean()
        if (
            side.mean() >= MIN_SHARE / 2
            and expected >= min_expected
            and outcome[side].sum() <= expected / 100
        ):
            return True
    return False


def _gives_time(column: np.ndarray, has_order: bool, events: np.ndarray, hours: np.ndarray) -> bool:
    # The order of censoring is no secret: it follows from the year of entry.
    groups = [events == code for code in np.unique(events[events > 0])]
    if np.count_nonzero(events) < FEW_EVENTS:
        groups.append(np.ones(len(events), bool))
    for rows in (group for group in groups if group.sum() >= MIN_ROWS):
        values, ranks = column[rows], stats.rankdata(hours[rows])
        scores = [values] if has_order else [_level_means(values, ranks)]
        if any(_orders(score, ranks) for score in scores):
            return True
    return has_order and _equal_share(column, hours) - _equal_share(column, np.roll(hours, 1)) >= MIN_SHARE


def _level_means(column: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Levels with few rows are pooled, since their own means would fit anything."""
    _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
    level = np.where(counts[level] < MIN_ROWS, len(counts), level)
    return np.bincount(level, target)[level] / np.bincount(level)[level]


def _orders(score: np.ndarray, ranks: np.ndarray) -> bool:
    """Rho sees a copy with noise. Gamma leaves out ties, and so sees one that is coarsely rounded."""
    if score.min() == score.max() or ranks.min() == ranks.max():
        return False
    rho = abs(np.corrcoef(stats.rankdata(score), ranks)[0, 1])
    if rho < 0.5:  # no gamma near 1 over enough pairs is as low
        return False
    tau, p_value = stats.kendalltau(score, ranks)
    pairs = len(score) * (len(score) - 1) / 2
    score_ties, time_ties, both = map(_tied_pairs, (score, ranks, score + 1j * ranks))
    untied = pairs - score_ties - time_ties + both
    gamma = abs(tau) * np.sqrt((pairs - score_ties) * (pairs - time_ties)) / untied
    return bool(p_value < CHANCE and max(rho, gamma if untied >= MIN_SHARE * pairs else 0) >= MIN_AGREEMENT)


def _tied_pairs(values: np.ndarray) -> float:
    counts = np.unique(values, return_counts=True)[1]
    return float(counts @ (counts - 1) / 2)


def _equal_share(column: np.ndarray, hours: np.ndarray) -> float:
    """The share of rows in which the column is the time, in whichever unit fits most."""
    rows = (column > 0) & (hours > 0)
    ratios = np.log(column[rows] / hours[rows]).round(3)
    most = np.unique(ratios, return_counts=True)[1].max(initial=0)
    return most / len(column) if most >= FEW_EVENTS else 0.0
