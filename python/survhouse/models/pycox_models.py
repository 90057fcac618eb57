"""Baselines trained by pycox. Early stopping is ours, since its own goes through a pickle."""

import os
import tempfile
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from survhouse.models import bins, hazards
from survhouse.models.descent import Descent, restore
from survhouse.models.hazards import FollowUp
from survhouse.models.protocol import Inputs, Rows, State, Task
from survhouse.models.table import as_table, fit_scaler, scale

os.environ.setdefault("PYCOX_DATA_DIR", tempfile.gettempdir())  # or importing it writes inside its package

import pycox.models
import torchtuples

Labelled = tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class _Pycox(Descent):
    def _mlp(self, table: np.ndarray, outputs: int) -> nn.Module:
        return torchtuples.practical.MLPVanilla(
            table.shape[1], [self.width] * self.layers, outputs, batch_norm=False, dropout=self.dropout
        )

    def _train(self, model: Any, seen: Labelled, held: Labelled, val: Rows) -> State:
        def run_epoch() -> float:
            return model.fit(*seen, self.batch_size, verbose=False).to_pandas()["train_loss"].iloc[-1]

        def val_loss() -> float:
            return model.score_in_batches_dataloader(model.make_dataloader(held, 2048, shuffle=False))["loss"]

        return self.descend(model.net, run_epoch, val, val_loss)

    def _outputs(self, net: nn.Module, table: np.ndarray, state: State, prefix: str = "") -> Tensor:
        return restore(net, state, prefix)(torch.from_numpy(table)).double()


@dataclass(frozen=True)
class DeepHit(_Pycox):
    alpha: float = 0.2
    sigma: float = 0.1

    def fit(self, task: Task, train: Rows, val: Rows) -> State:
        state = fit_scaler(as_table(train.inputs)) | bins.fit_timing(task, train)
        seen, held = (
            (scale(state, as_table(rows.inputs)), (bins.bin_numbers(task, rows), rows.events))
            for rows in (train, val)
        )
        with self.seeded_device(task.seed) as device:
            net = self._net(task, seen[0]).to(device)
            model = pycox.models.DeepHit(net, self.optimiser(net), device, self.alpha, self.sigma)
            return state | self._train(model, seen, held, val)

    def predict(self, task: Task, state: State, inputs: Inputs) -> np.ndarray:
        table = scale(state, as_table(inputs))
        logits = self._outputs(self._net(task, table), table, state)
        chances = nn.functional.pad(logits.flatten(1), (0, 1)).softmax(1)[:, :-1].view(logits.shape).numpy()
        chances[:, :, 1] += chances[:, :, 0]  # pycox has a bin for time 0, in which nothing can happen
        return bins.incidence(task, state, chances[:, :, 1:])

    def _net(self, task: Task, table: np.ndarray) -> nn.Module:
        cells = task.causes, len(task.cuts) + 1
        return nn.Sequential(self._mlp(table, cells[0] * cells[1]), nn.Unflatten(1, cells))


@dataclass(frozen=True)
class DeepSurv(_Pycox):
    """One network for each cause."""

    def fit(self, task: Task, train: Rows, val: Rows) -> State:
        table = as_table(train.inputs)
        state = fit_scaler(table)
        table, val_table = scale(state, table), scale(state, as_table(val.inputs))
        with self.seeded_device(task.seed) as device:
            for cause in range(1, task.causes + 1):
                seen, held = (
                    Rows(rows.inputs, rows.durations, rows.events == cause) for rows in (train, val)
                )
                net = self._mlp(table, 1).to(device)
                model = pycox.models.CoxPH(net, self.optimiser(net), device, loss=_partial_likelihood)
                weights = self._train(model, _labelled(table, seen), _labelled(val_table, held), held)
                state |= {f"{cause}.{name}": value for name, value in weights.items()}
        return state | FollowUp(task, train, periods=1).baseline(self._log_risks(task, state, table))

    def predict(self, task: Task, state: State, inputs: Inputs) -> np.ndarray:
        return hazards.incidence(state, self._log_risks(task, state, scale(state, as_table(inputs))))

    def _log_risks(self, task: Task, state: State, table: np.ndarray) -> np.ndarray:
        net = self._mlp(table, 1)
        return np.stack([self._outputs(net, table, state, f"{k + 1}.") for k in range(task.causes)], axis=1)


def _labelled(table: np.ndarray, rows: Rows) -> Labelled:
    return table, (rows.durations.astype(np.float32), rows.events.astype(np.float32))


def _partial_likelihood(log_risks: Tensor, durations: Tensor, events: Tensor) -> Tensor:
    """pycox's loss, except that a batch without events costs 0 instead of NaN."""
    return (
        pycox.models.loss.cox_ph_loss(log_risks, durations, events) if events.any() else 0 * log_risks.sum()
    )
