"""Losses on one output: a softmax over each cause in each bin, and "none of them".

Curves are sums of those chances, so under any loss they rise and add up to at most 1. A loss is made for
some rows, and called with a batch's logits (N, K * B + 1) and the batch's positions among those rows.
"""

import numpy as np
import torch
from torch import Tensor

from survhouse.metrics import censoring_weights
from survhouse.models.bins import bin_numbers
from survhouse.models.protocol import Rows, Task

_FLOOR = 1e-7


class Loss:
    """What the losses share: each row's outcome as a number, to look up what that outcome implies."""

    def __init__(self, task: Task, rows: Rows, device: torch.device) -> None:
        self.device = device
        n_bins = len(task.cuts)
        self.outcomes = torch.as_tensor(rows.events * (n_bins + 1) + bin_numbers(task, rows), device=device)
        # Each possible outcome runs down, and each cell of the softmax across. The last cell has cause 0.
        self.event, self.last_bin = np.divmod(
            np.arange((task.causes + 1) * (n_bins + 1))[:, None], n_bins + 1
        )
        self.cause = np.r_[np.repeat(np.arange(1, task.causes + 1), n_bins), 0]
        self.bin = np.r_[np.tile(np.arange(1, n_bins + 1), task.causes), n_bins + 1]
        self.is_own_cell = (self.event == self.cause) & (self.last_bin == self.bin)
        # Chances times this matrix are the cumulative incidence at each cell's cause and bin.
        self.accumulates = (self.cause[:, None] == self.cause) & (self.bin[:, None] <= self.bin)

    def __call__(self, logits: Tensor, batch: Tensor) -> Tensor:
        raise NotImplementedError

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.device)


class Likelihood(Loss):
    """-log of the chance of what was seen: an event's cell, or every cell after a censoring."""

    def __init__(self, task: Task, rows: Rows, device: torch.device) -> None:
        super().__init__(task, rows, device)
        self.possible = self._tensor(self.is_own_cell | ((self.event == 0) & (self.bin > self.last_bin)))

    def __call__(self, logits: Tensor, batch: Tensor) -> Tensor:
        return self._likelihood(logits.softmax(1), self.outcomes[batch])

    def _likelihood(self, chances: Tensor, outcomes: Tensor) -> Tensor:
        return -((chances * self.possible[outcomes]).sum(1) + _FLOOR).log().mean()


class DeepHitLoss(Likelihood):
    """alpha * likelihood + (1 - alpha) * the mean of exp((F_k(T_i | j) - F_k(T_i | i)) / sigma) over pairs.

    A pair counts if i had cause k and j outlasted it. The exponential splits into a factor for i and one
    for j, so the sum over all pairs is a product of two sums over rows.
    """

    def __init__(self, task: Task, rows: Rows, device: torch.device, alpha: float, sigma: float) -> None:
        super().__init__(task, rows, device)
        self.alpha = alpha
        outlasts = (self.last_bin > self.bin) | ((self.last_bin == self.bin) & (self.event == 0))
        self.anchor, self.partner = self._tensor(self.is_own_cell), self._tensor(outlasts)
        self.to_exponents = self._tensor(self.accumulates / sigma)

    def __call__(self, logits: Tensor, batch: Tensor) -> Tensor:
        chances, outcomes = logits.softmax(1), self.outcomes[batch]
        factors = (chances @ self.to_exponents).exp()
        pairs = (self.anchor[outcomes] / factors).sum(0) @ (self.partner[outcomes] * factors).sum(0)
        return torch.lerp(pairs / len(batch) ** 2, self._likelihood(chances, outcomes), self.alpha)


class WeightedLogLoss(Loss):
    """At each cut, -log of the chance of the row's state, divided by the chance of being uncensored.

    The weights come from the Kaplan-Meier censoring curve of the row's landmark.
    """

    def __init__(self, task: Task, rows: Rows, device: torch.device) -> None:
        super().__init__(task, rows, device)
        cuts = np.arange(1, len(task.cuts) + 1)
        ended = (self.event > 0) & (self.last_bin <= cuts)
        self.state_at_cut = torch.as_tensor(
            np.where(ended, self.event, 0) * len(cuts) + cuts - 1, device=device
        )
        self.to_states = self._tensor(np.c_[self.bin[:, None] > cuts, self.accumulates[:, :-1]])
        weights = np.zeros((len(rows), len(cuts)))
        for landmark in np.unique(rows.inputs.landmarks):
            at = rows.inputs.landmarks == landmark
            durations, events = rows.durations[at], rows.events[at]
            # Once the last row is censored, only events would be left to score.
            known = task.cuts <= (np.inf if events[durations == durations.max()].all() else durations.max())
            if known.any():
                weights[np.ix_(at, known)] = censoring_weights((durations, events), task.cuts[known])
        self.weights = self._tensor(weights)

    def __call__(self, logits: Tensor, batch: Tensor) -> Tensor:
        chances = (logits.softmax(1) @ self.to_states).gather(1, self.state_at_cut[self.outcomes[batch]])
        return -(self.weights[batch] * (chances + _FLOOR).log()).mean()
