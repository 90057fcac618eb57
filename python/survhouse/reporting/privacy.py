"""The disclosure rule: nothing shown describes 1 to 10 people, or leaves so few by subtraction."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

Edge = TypeVar("Edge", int, float)

FEWEST = 11
HIDDEN = "*"
FOOTNOTE = f"{HIDDEN} Withheld: describes fewer than {FEWEST} patients, or would reveal a number that does."


def is_small(counts: ArrayLike) -> np.ndarray:
    return (np.asarray(counts) > 0) & (np.asarray(counts) < FEWEST)


def count_text(count: int, hidden: bool | np.bool_ = False) -> str:
    return HIDDEN if hidden or is_small(count) else f"{count:,}"


def suppress(counts: np.ndarray, sums: np.ndarray, small: np.ndarray) -> np.ndarray:
    """Which counts to hide: the `small` ones, and enough others that none of those can be worked out.

    Each row of `sums` is a sum that a reader knows, with +1 for its parts and -1 for a total among `counts`.
    """
    hidden = small.copy()
    order = np.lexsort((counts, counts == 0))  # hiding a zero protects least
    while hidden.any():
        unknown = sums * hidden
        spare = (is_small(np.abs(unknown @ counts)) @ np.abs(sums) > 0) & ~hidden
        if not spare.any():  # no one sum leaves a small number, but several together might
            is_solved = small & np.isclose(np.diag(np.linalg.pinv(unknown) @ unknown), 1)
            if not is_solved.any() or hidden.all():
                break
            beside = (np.abs(sums) @ is_solved @ np.abs(sums) > 0) & ~hidden
            spare = beside if beside.any() else ~hidden
        hidden[order[spare[order]][0]] = True
    return hidden


def pooled(people: Sequence[int], people_in: Callable[[list[int]], int]) -> list[int]:
    """The classes to show as one: all small ones, and the next smallest if they are still too few."""
    pool = np.flatnonzero(is_small(people)).tolist()
    large = [index for index in np.argsort(people, kind="stable").tolist() if people[index] >= FEWEST]
    return sorted(pool + large[:1]) if pool and people_in(pool) < FEWEST else pool


def merged(edges: Sequence[Edge], is_enough: Callable[[Edge, Edge], bool]) -> list[Edge]:
    """Those `edges` that leave enough between each and the next. Empty if the whole span has too little."""
    kept: list[Edge] = [edges[0]]
    for edge in edges[1:]:
        if is_enough(kept[-1], edge):
            kept.append(edge)
    kept[-1] = edges[-1]
    return kept if len(kept) > 1 else []


def spaced_counts(counts: Sequence[int], may_be_exact: Sequence[bool]) -> list[str]:
    """A series of counts of one shrinking group. Those that would show a small step are rounded."""
    texts: list[str] = []
    exact: list[int] = []
    for count, allowed in zip(counts, may_be_exact, strict=True):
        if count < FEWEST:
            texts.append(HIDDEN if count or not allowed else "0")
        elif allowed and not is_small(np.abs(np.subtract(exact, count))).any():
            exact.append(count)
            texts.append(f"{count:,}")
        else:
            texts.append(f"≈{round(count / 20) * 20:,}")
    return texts
