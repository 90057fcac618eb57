"""An additive hazard: a smooth curve for each column, whose effect drifts slowly from period to period."""

import numpy as np
from scipy.optimize import minimize
from tqdm import tqdm

from survhouse.models.hazards import Counts
from survhouse.models.protocol import State, batches
from survhouse.models.table import fit_scaler, scale, spread_sample

_PENALTIES = (3000, 1000, 300, 100, 30, 10)
_HOPELESS = 10  # a validation log-likelihood this far behind the best ends the search
_CURVED = 100  # columns at most; the others enter as straight lines
_QUANTILES = np.linspace(0, 1, 17)


def fit(table: np.ndarray, counts: list[Counts], val_table: np.ndarray, val_counts: list[Counts]) -> State:
    state = fit_scaler(table)
    state |= _fit_curves(scale(state, spread_sample(table)), counts)
    design, val_design = _design(state, table), _design(state, val_table)
    pairs = tqdm(
        list(zip(counts, val_counts, strict=True)), "additive hazard", unit="cause", delay=2, leave=False
    )
    weights, intercepts = zip(
        *(_fit_cause(design, seen, val_design, held) for seen, held in pairs), strict=True
    )
    return state | {"weights": np.stack(weights, axis=1), "intercepts": np.stack(intercepts)}


def log_risks(state: State, table: np.ndarray) -> np.ndarray:
    """(N, K, P)"""
    parts = [np.tensordot(_design(state, table[rows]), state["weights"], 1) for rows in batches(len(table))]
    return np.concatenate(parts) + state["intercepts"]


def _fit_curves(sample: np.ndarray, counts: list[Counts]) -> State:
    """Choose the columns that get a curve, by their tie to any cause, and learn their ranks."""
    residuals = spread_sample(np.stack([(c.observed - c.expected).sum(axis=1) for c in counts], axis=1))
    strength = np.abs(sample.T @ residuals).max(axis=1)
    ordered = np.sort(sample, axis=0)
    strength[(np.diff(ordered, axis=0) > 0).sum(axis=0) < 2] = -1
    curved = np.argsort(-strength, kind="stable")[: min(_CURVED, (strength >= 0).sum())]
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
        waves = [np.cos(np.pi * speed * ranks) * (1.4 / speed) for speed in (2, 3, 4)]
        return np.hstack([values, (ranks - 0.5) * 2.4, *waves])

    design = np.empty((len(table), expand(slice(0)).shape[1]), np.float32)
    for rows in batches(len(table)):
        design[rows] = expand(rows)
    return design


def _fit_cause(
    design: np.ndarray, counts: Counts, val_design: np.ndarray, val_counts: Counts
) -> tuple[np.ndarray, np.ndarray]:
    """Weights (C, P) and intercepts (P,), averaged over the penalties that the validation rows support."""
    ridge = _Ridge(design, counts)
    weights, intercepts, held_out, losses = [], [], [], []
    for penalty in _PENALTIES:
        weights.append(ridge.solve(penalty))
        intercepts.append(counts.intercepts(design @ weights[-1]))
        held_out.append(val_design @ weights[-1] + intercepts[-1])
        losses.append(val_counts.loss(held_out[-1]))
        if losses[-1] > min(losses) + _HOPELESS:
            break
    shares = val_counts.weigh(held_out)
    return np.tensordot(shares, weights, 1).astype(np.float32), shares @ intercepts


class _Ridge:
    """Penalised Poisson regression with a free intercept for each period. Each solution starts the next."""

    def __init__(self, design: np.ndarray, counts: Counts) -> None:
        self.design, self.counts = design, counts
        self.events = counts.observed.sum(axis=0, dtype=float)
        angle = np.pi * (np.arange(len(self.events)) + 0.5) / len(self.events)
        self.drift = np.array(
            [np.ones_like(angle), 0.7 * np.cos(angle), 0.35 * np.cos(2 * angle)], np.float32
        )
        # The search runs along the design's principal axes, scaled by their curvature, to need few steps.
        sample = spread_sample(design)
        sample = sample - sample.mean(axis=0)
        variances, self.axes = np.linalg.eigh(sample.T @ sample / len(sample))
        self.curvature = np.outer(variances.clip(0), self.drift**2 @ self.events)
        self.solution = np.zeros_like(self.curvature)

    def solve(self, penalty: float) -> np.ndarray:
        unit = (self.curvature + penalty) ** -0.5

        def objective(position: np.ndarray) -> tuple[float, np.ndarray]:
            solution = position.reshape(unit.shape) * unit
            loss, gradient = self._loss(solution)
            return loss + penalty / 2 * (solution**2).sum(), ((gradient + penalty * solution) * unit).ravel()

        options = {"maxiter": 50, "ftol": 1e-6}
        found = minimize(
            objective, (self.solution / unit).ravel(), jac=True, method="L-BFGS-B", options=options
        )
        self.solution = found.x.reshape(unit.shape) * unit
        return self.axes @ self.solution.astype(np.float32) @ self.drift

    def _loss(self, solution: np.ndarray) -> tuple[float, np.ndarray]:
        log_risks = self.design @ (self.axes @ solution.astype(np.float32)) @ self.drift
        log_risks += self.counts.intercepts(log_risks).astype(np.float32)
        excess = self.counts.expected * np.exp(log_risks.clip(max=20)) - self.counts.observed
        return self.counts.loss(log_risks), self.axes.T @ (self.design.T @ (excess @ self.drift.T))
