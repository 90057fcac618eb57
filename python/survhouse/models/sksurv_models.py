"""Baselines fitted by scikit-survival, one for each cause. Only their arrays are kept."""

from dataclasses import dataclass

import numpy as np
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv
from tqdm import tqdm

from survhouse.models import bins, hazards
from survhouse.models.hazards import FollowUp
from survhouse.models.protocol import Inputs, Rows, State, Task
from survhouse.models.table import as_table, fit_scaler, scale

_PENALTIES = np.array([3000, 1000, 300, 100, 30, 10, 3])


@dataclass(frozen=True)
class Cox:
    """Proportional hazards with an elastic-net penalty, whose strength the validation rows choose.

    scikit-survival's unpenalised Cox model loops over rows in Python, which is too slow for a full cohort.
    """

    l1_ratio: float = 0.01

    def fit(self, task: Task, train: Rows, val: Rows) -> State:
        table = as_table(train.inputs)
        state = fit_scaler(table)
        table, val_table = scale(state, table), scale(state, as_table(val.inputs))
        follow_up = FollowUp(task, train, periods=1)
        weights = np.zeros((table.shape[1], task.causes))
        counts = list(zip(follow_up.counts(train), follow_up.counts(val), strict=True))
        for k, (seen, held) in enumerate(tqdm(counts, "Cox", unit="cause", delay=2, leave=False)):
            if seen.observed.any() and table.any():
                cox = CoxnetSurvivalAnalysis(alphas=_PENALTIES / len(train), l1_ratio=self.l1_ratio, tol=1e-5)
                path = cox.fit(table, Surv.from_arrays(train.events == k + 1, train.durations)).coef_
                held_out = [
                    val_table @ w + seen.intercepts(table @ w) for w in np.hsplit(path, path.shape[1])
                ]
                weights[:, k] = path @ held.weigh(held_out)
        return state | {"weights": weights} | follow_up.baseline((table @ weights)[:, :, None])

    def predict(self, task: Task, state: State, inputs: Inputs) -> np.ndarray:
        return hazards.incidence(state, (scale(state, as_table(inputs)) @ state["weights"])[:, :, None])


@dataclass(frozen=True)
class Forest:
    """Random survival forests on binned times, with a bounded sample for each tree."""

    trees: int = 100
    leaf_rows: int = 15
    rows_per_tree: int = 10_000

    def fit(self, task: Task, train: Rows, val: Rows) -> State:
        table = as_table(train.inputs)
        state = fit_scaler(table) | bins.fit_timing(task, train)
        table, last_bins = _coarse(state, table), bins.bin_numbers(task, train)
        for cause in tqdm(
            np.unique(train.events[train.events > 0]), "forest", unit="cause", delay=2, leave=False
        ):
            forest = RandomSurvivalForest(
                self.trees,
                min_samples_leaf=self.leaf_rows,
                max_samples=min(self.rows_per_tree, len(train)),
                random_state=task.seed,
            ).fit(table, Surv.from_arrays(train.events == cause, last_bins))
            state |= {f"{name}_{cause}": array for name, array in _nodes(forest, len(task.cuts)).items()}
        return state

    def predict(self, task: Task, state: State, inputs: Inputs) -> np.ndarray:
        table = _coarse(state, as_table(inputs))
        by_bin = np.zeros((len(table), task.causes, len(task.cuts)))
        for cause in range(1, task.causes + 1):
            if f"roots_{cause}" in state:
                by_bin[:, cause - 1] = _mean_hazard(state, cause, table)
        by_bin /= by_bin.sum(axis=1, keepdims=True).clip(1)  # separate forests can overshoot together
        return bins.incidence(task, state, hazards.event_masses(by_bin))


def _coarse(state: State, table: np.ndarray) -> np.ndarray:
    """In quarters of a standard deviation: scikit-survival rereads a node's rows for every distinct value."""
    return np.rint(4 * scale(state, table))


def _nodes(forest: RandomSurvivalForest, n_bins: int) -> State:
    """All trees' nodes in one list. A leaf has children -1, and each node has a hazard for each bin."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.concatenate([np.c_[tree.children_left, tree.children_right] for tree in trees])
    cumulative = np.concatenate([tree.value[:, :, 0] for tree in trees])
    hazard = np.zeros((len(children), n_bins + 1), np.float32)
    hazard[:, forest.unique_times_.astype(int)] = np.diff(cumulative, prepend=0)
    return {
        "roots": roots,
        "children": np.where(children < 0, -1, children + np.repeat(roots, sizes)[:, None]),
        "feature": np.concatenate([tree.feature for tree in trees]),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "hazard": hazard[:, 1:],
    }


def _mean_hazard(state: State, cause: int, table: np.ndarray) -> np.ndarray:
    roots, children, feature, threshold, hazard = (
        state[f"{name}_{cause}"] for name in ("roots", "children", "feature", "threshold", "hazard")
    )
    total = np.zeros((len(table), hazard.shape[1]))
    for root in roots:
        nodes, moving = np.full(len(table), root), np.arange(len(table))
        while len(moving := moving[children[nodes[moving], 0] >= 0]):
            at = nodes[moving]
            nodes[moving] = children[at, (table[moving, feature[at]] > threshold[at]).astype(int)]
        total += hazard[nodes]
    return total / len(roots)
