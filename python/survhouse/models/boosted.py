"""A gradient-boosted hazard, and the default model, which blends it with an additive one."""

from dataclasses import dataclass

import lightgbm
import numpy as np
from tqdm import tqdm

from survhouse.models import additive, hazards
from survhouse.models.hazards import Counts, FollowUp
from survhouse.models.protocol import FEW_EVENTS, Inputs, Rows, State, Task, batches
from survhouse.models.table import as_table, spread_sample

_ROUNDS_WITHOUT_VALIDATION = 50
_BINNED_ROWS = 10_000  # enough to place each column's thresholds
_SHARES = np.linspace(0, 1, 11)
_WORTH_THREADS = 2_000_000  # cells; below this, waking threads costs more than it saves


@dataclass(frozen=True)
class Boosted:
    """LightGBM on one row for each stay and period at risk, for each cause."""

    periods: int = 8
    rounds: int = 1000
    patience: int = 30
    learning_rate: float = 0.1
    leaves: int = 32
    leaf_penalty: float = 100.0

    def fit(self, task: Task, train: Rows, val: Rows) -> State:
        follow_up = FollowUp(task, train, self.periods)
        table = as_table(train.inputs)
        state = self._fit(task, table, follow_up.counts(train), as_table(val.inputs), follow_up.counts(val))
        return state | follow_up.baseline(self._log_risks(state, table))

    def predict(self, task: Task, state: State, inputs: Inputs) -> np.ndarray:
        return hazards.incidence(state, self._log_risks(state, as_table(inputs)))

    def _fit(
        self,
        task: Task,
        table: np.ndarray,
        counts: list[Counts],
        val_table: np.ndarray,
        val_counts: list[Counts],
    ) -> State:
        parameters = {
            "objective": "poisson",
            "poisson_max_delta_step": 1e-6,  # plain Newton steps: the leaf penalty keeps them small
            "learning_rate": self.learning_rate,
            "num_leaves": self.leaves,
            "lambda_l2": self.leaf_penalty,
            "min_sum_hessian_in_leaf": 5,
            "extra_trees": True,  # random thresholds smooth the steps that trees make
            "feature_fraction": 0.5,
            "max_bin": 63,
            "feature_pre_filter": False,
            "seed": task.seed,
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": _threads(table),
            "verbose": -1,
        }
        at_risk, val_at_risk = counts[0].expected > 0, val_counts[0].expected > 0
        sample = _StayPeriods(spread_sample(table), spread_sample(at_risk))
        binned = lightgbm.Dataset(sample[:: len(sample) // _BINNED_ROWS + 1], params=parameters)
        rows = binned.create_valid(_StayPeriods(table, at_risk), params=parameters)
        val_rows = binned.create_valid(_StayPeriods(val_table, val_at_risk), params=parameters)
        boosters = []
        for seen, held in zip(counts, val_counts, strict=True):
            _label(rows, seen, at_risk)
            can_stop = held.observed.sum() >= FEW_EVENTS
            booster = self._boost(parameters, rows, _label(val_rows, held, val_at_risk) if can_stop else None)
            # Its parameters, which come last, name this machine's thread count.
            boosters.append(booster.model_to_string().partition("\nparameters:")[0])
        return {"trees": np.array(boosters, dtype=bytes), "periods": np.array(at_risk.shape[1])}

    def _boost(
        self, parameters: dict, rows: lightgbm.Dataset, val: lightgbm.Dataset | None
    ) -> lightgbm.Booster:
        with tqdm(desc="boosted hazard", unit=" trees", delay=2, leave=False) as progress:

            def advance(_: object) -> None:
                progress.update()

            if val is None:
                rounds = min(self.rounds, _ROUNDS_WITHOUT_VALIDATION)
                return lightgbm.train(parameters, rows, rounds, callbacks=[advance])
            stop = lightgbm.early_stopping(self.patience, verbose=False)
            return lightgbm.train(parameters, rows, self.rounds, [val], callbacks=[advance, stop])

    def _log_risks(self, state: State, table: np.ndarray) -> np.ndarray:
        return _tree_log_risks(state, table)


@dataclass(frozen=True)
class Blend(Boosted):
    """The boosted and the additive log hazard, mixed for each cause as the validation rows favour."""

    def _fit(
        self,
        task: Task,
        table: np.ndarray,
        counts: list[Counts],
        val_table: np.ndarray,
        val_counts: list[Counts],
    ) -> State:
        state = super()._fit(task, table, counts, val_table, val_counts)
        state |= additive.fit(table, counts, val_table, val_counts)
        trees, curves = _tree_log_risks(state, val_table), additive.log_risks(state, val_table)
        shares = [
            held.weigh([share * trees[:, k] + (1 - share) * curves[:, k] for share in _SHARES]) @ _SHARES
            for k, held in enumerate(val_counts)
        ]
        return state | {"tree_share": np.array(shares)}

    def _log_risks(self, state: State, table: np.ndarray) -> np.ndarray:
        share = state["tree_share"][:, None]
        return share * _tree_log_risks(state, table) + (1 - share) * additive.log_risks(state, table)


class _StayPeriods(lightgbm.Sequence):
    """A stay's columns and the period's number, made as LightGBM asks, so never all held at once."""

    def __init__(self, table: np.ndarray, at_risk: np.ndarray) -> None:
        self.table = table
        self.stays, self.periods = np.nonzero(at_risk)

    def __len__(self) -> int:
        return len(self.stays)

    def __getitem__(self, rows: int | slice | list[int]) -> np.ndarray:
        return np.concatenate([self.table[self.stays[rows]], self.periods[rows, None]], axis=-1, dtype=float)


def _label(rows: lightgbm.Dataset, counts: Counts, at_risk: np.ndarray) -> lightgbm.Dataset:
    events = counts.observed if counts.observed.any() else counts.expected  # LightGBM refuses all zeros
    return rows.set_label(events[at_risk]).set_init_score(np.log(counts.expected[at_risk]))


def _tree_log_risks(state: State, table: np.ndarray) -> np.ndarray:
    """(N, K, P)"""
    boosters = [lightgbm.Booster(model_str=text.decode()) for text in state["trees"]]
    rows = _StayPeriods(table, np.ones((len(table), state["periods"]), bool))
    scores = np.zeros((len(rows), len(boosters)))
    for batch in batches(len(rows)) if len(rows) else []:
        columns = rows[batch]
        for k, booster in enumerate(boosters):
            scores[batch, k] = booster.predict(columns, raw_score=True, num_threads=_threads(table))
    return scores.reshape(len(table), state["periods"], len(boosters)).swapaxes(1, 2)


def _threads(table: np.ndarray) -> int:
    return 0 if table.size > _WORTH_THREADS else 1  # 0 is all of them
