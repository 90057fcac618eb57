"""An additive hazard: a smooth curve for each column, whose effect drifts slowly from period to period.

For each cause, the log relative risk of a row in period p is

    intercept[p] + sum over terms j and drifts d of weight[j, d] * term_j(row) * drift_d(p).

The terms are each standardised column and, for the columns most tied to the outcome, a line and a few cosine
waves over the column's rank. The drifts are a constant and two cosine waves over the periods. The weights are
fitted by ridge Poisson regression on the counts of `hazards`. One penalty serves them all, so a term or drift
is shrunk more by being given a smaller size: curves stay smooth, and effects nearly proportional.
"""

import numpy as np
from scipy.optimize import minimize
from tqdm import tqdm

from survhouse.models.hazards import MAX_LOG_RISK, Counts
from survhouse.models.protocol import State, batches
from survhouse.models.table import fit_scaler, scale, spread_sample

_PENALTIES = (3000, 1000, 300, 100, 30, 10)  # strongest first, since each fit starts the next
_HOPELESS = 10  # a validation log-likelihood this far behind the best ends the search
_PASSES = 3  # of fitting, each with the columns' relevance from the one before
_MOST_CURVED = 100  # columns; the others enter as straight lines
_FEWEST_VALUES = 3  # a column with fewer, such as a flag, has nothing to curve
_QUANTILES = np.linspace(0, 1, 17)  # the knots between which a column's rank is interpolated
_SPEEDS = (2, 3, 4)  # half-waves over the range of ranks; the line stands in for the first
_LINE_SIZE = 2.4  # gives the centred rank an SD of 0.7, against 1 for the column itself
_WAVE_SIZE = 1.4  # about the root of 2, so that a wave's SD is 1 / its speed
_DRIFT_SIZES = (1, 0.7, 0.35)  # of the constant, a half-wave and a whole wave over the periods
_SEARCH = {"maxiter": 50, "ftol": 1e-6}  # of L-BFGS
_NO_EFFECT = 1e-12  # keeps a relevance defined where every weight is 0


def fit(table: np.ndarray, counts: list[Counts], val_table: np.ndarray, val_counts: list[Counts]) -> State:
    """Ridge fits at several penalties, averaged as the validation rows favour.

    Each pass penalises less the columns that mattered in the one before, so a few strong columns stand out
    from hundreds of weak ones, and a common cause shows a rare one where to look.
    """
    state = fit_scaler(table)
    state |= _fit_curves(scale(state, spread_sample(table)), counts)
    design, val_design = _design(state, table), _design(state, val_table)
    covariance = np.atleast_2d(np.cov(spread_sample(design), rowvar=False, bias=True, dtype=np.float32))
    relevance = np.ones(design.shape[1], np.float32)
    fits: list[list[np.ndarray]] = [[] for _ in counts]
    for _ in tqdm(range(_PASSES), "additive hazard", unit="pass", delay=2, leave=False):
        variances, axes = np.linalg.eigh(covariance * np.outer(relevance, relevance))
        latest = []
        for seen, held, found in zip(counts, val_counts, fits, strict=True):
            path = _path(_Ridge(design, seen, relevance[:, None] * axes, variances), val_design, held)
            latest.append(_average(path, val_design, held))
            found.append(latest[-1])
        relevance = _relevance(state, latest)
    averages = [_average(found, val_design, held) for found, held in zip(fits, val_counts, strict=True)]
    return state | {"weights": np.stack(averages, axis=1)}


def log_risks(state: State, table: np.ndarray) -> np.ndarray:
    """(N, K, P)"""
    return np.concatenate(
        [_apply(state["weights"], _design(state, table[rows])) for rows in batches(len(table))]
    )


def _apply(weights: np.ndarray, design: np.ndarray) -> np.ndarray:
    """The last row of the weights holds the intercepts."""
    return np.tensordot(design, weights[:-1], 1) + weights[-1]


def _fit_curves(sample: np.ndarray, counts: list[Counts]) -> State:
    """Choose the columns that get a curve, by their tie to any cause, and learn their ranks."""
    residuals = spread_sample(np.stack([(c.observed - c.expected).sum(axis=1) for c in counts], axis=1))
    strength = np.abs(sample.T @ residuals).max(axis=1)
    ordered = np.sort(sample, axis=0)
    strength[(np.diff(ordered, axis=0) > 0).sum(axis=0) + 1 < _FEWEST_VALUES] = -1
    curved = np.argsort(-strength, kind="stable")[: min(_MOST_CURVED, (strength >= 0).sum())]
    knots = ordered[(_QUANTILES * (len(sample) - 1)).astype(int)][:, curved].T
    ranks = [
        (np.searchsorted(column, at) + np.searchsorted(column, at, side="right")) / (2 * len(sample))
        for column, at in zip(ordered.T[curved], knots, strict=True)
    ]
    return {"curved": curved, "knots": knots, "ranks": np.reshape(ranks, knots.shape)}


def _design(state: State, table: np.ndarray) -> np.ndarray:
    """Each column, and waves over the ranks of the curved ones. Faster waves are penalised more."""

    def expand(rows: slice) -> np.ndarray:
        values = scale(state, table[rows])
        ranks = np.empty((len(values), len(state["curved"])), np.float32)
        for index, column in enumerate(state["curved"]):
            ranks[:, index] = np.interp(values[:, column], state["knots"][index], state["ranks"][index])
        waves = [np.cos(np.pi * speed * ranks) * (_WAVE_SIZE / speed) for speed in _SPEEDS]
        return np.hstack([values, (ranks - 0.5) * _LINE_SIZE, *waves])

    design = np.empty((len(table), expand(slice(0)).shape[1]), np.float32)
    for rows in batches(len(table)):
        design[rows] = expand(rows)
    return design


def _path(ridge: "_Ridge", val_design: np.ndarray, val_counts: Counts) -> list[np.ndarray]:
    path, losses = [], []
    for penalty in _PENALTIES:
        path.append(ridge.solve(penalty))
        losses.append(val_counts.loss(_apply(path[-1], val_design)))
        if losses[-1] > min(losses) + _HOPELESS:
            break
    return path


def _average(fits: list[np.ndarray], val_design: np.ndarray, val_counts: Counts) -> np.ndarray:
    shares = val_counts.weigh([_apply(weights, val_design) for weights in fits])
    return np.tensordot(shares, fits, 1).astype(np.float32)


def _relevance(state: State, fits: list[np.ndarray]) -> np.ndarray:
    """The prior size of each weight: that of its column's effect so far, over all causes. 1 is typical."""
    sources = np.r_[np.arange(max(len(state["columns"]), 1)), np.tile(state["curved"], 1 + len(_SPEEDS))]
    effects = (
        np.array([np.bincount(sources, (weights[:-1] ** 2).sum(axis=1)) for weights in fits]) + _NO_EFFECT
    )
    return np.sqrt((effects / effects.mean(axis=1, keepdims=True)).mean(axis=0))[sources].astype(np.float32)


class _Ridge:
    """Penalised Poisson regression with a free intercept for each period. Each solution starts the next.

    The search runs along the design's principal axes, scaled by their curvature, to need few steps.
    """

    def __init__(self, design: np.ndarray, counts: Counts, axes: np.ndarray, variances: np.ndarray) -> None:
        self.design, self.counts, self.axes = design, counts, axes
        events = counts.observed.sum(axis=0, dtype=float)
        angle = np.pi * (np.arange(len(events)) + 0.5) / len(events)
        self.drift = np.array(
            [size * np.cos(speed * angle) for speed, size in enumerate(_DRIFT_SIZES)], np.float32
        )
        self.curvature = np.outer(variances.clip(0), self.drift**2 @ events)
        self.solution = np.zeros_like(self.curvature)

    def solve(self, penalty: float) -> np.ndarray:
        unit = (self.curvature + penalty) ** -0.5

        def objective(position: np.ndarray) -> tuple[float, np.ndarray]:
            solution = position.reshape(unit.shape) * unit
            loss, gradient = self._loss(solution)
            return loss + penalty / 2 * (solution**2).sum(), ((gradient + penalty * solution) * unit).ravel()

        found = minimize(
            objective, (self.solution / unit).ravel(), jac=True, method="L-BFGS-B", options=_SEARCH
        )
        self.solution = found.x.reshape(unit.shape) * unit
        weights = self.axes @ self.solution.astype(np.float32) @ self.drift
        return np.vstack([weights, self.counts.intercepts(self.design @ weights)], dtype=np.float32)

    def _loss(self, solution: np.ndarray) -> tuple[float, np.ndarray]:
        log_risks = self.design @ (self.axes @ solution.astype(np.float32)) @ self.drift
        log_risks += self.counts.intercepts(log_risks).astype(np.float32)
        excess = self.counts.expected * np.exp(log_risks.clip(max=MAX_LOG_RISK)) - self.counts.observed
        return self.counts.loss(log_risks), self.axes.T @ (self.design.T @ (excess @ self.drift.T))
