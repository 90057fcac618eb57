"""Any loss on any backbone."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from survhouse.errors import SurvhouseError
from survhouse.metrics import aalen_johansen
from survhouse.models import bins
from survhouse.models.backbones import BACKBONES, HEADS, Shape
from survhouse.models.descent import Descent, restore
from survhouse.models.losses import DeepHitLoss, Likelihood, Loss, WeightedLogLoss
from survhouse.models.protocol import Inputs, Rows, State, Task, batches

_BATCHES_PER_READ = 16  # gathering rows from disk in larger pieces saves a third of a small network's time


class Net(nn.Module):
    """A backbone, then one logit for each cause and bin, and one for none of them."""

    def __init__(self, backbone: nn.Module, width: int, cells: int) -> None:
        super().__init__()
        self.backbone, self.head = backbone, nn.Linear(width, cells)

    def forward(self, x: Tensor, mask: Tensor, context: Tensor) -> Tensor:
        return self.head(self.backbone(x, mask, context))


@dataclass(frozen=True)
class Network(Descent):
    backbone: str = "mlp"
    loss: str = "ipcw"
    alpha: float = 0.2
    sigma: float = 0.1

    def __post_init__(self) -> None:
        if self.backbone == "transformer" and self.width % HEADS:
            raise SurvhouseError(f"A transformer's width must be a multiple of {HEADS}; got {self.width}.")

    @property
    def censoring(self) -> str:
        return "marginal" if self.loss == "ipcw" else "conditional"

    def fit(self, task: Task, train: Rows, val: Rows) -> State:
        with self.seeded_device(task.seed) as device:
            net = self.build(task, train.inputs)
            _start_at_marginal(net.head, task, train)
            optimiser = self.optimiser(net.to(device))
            loss, val_loss = self.make_loss(task, train, device), self.make_loss(task, val, device)
            weights = self.descend(
                net,
                lambda: self.run_epoch(net, optimiser, loss, train.inputs),
                val,
                lambda: val_loss(
                    _logits(net, val.inputs, device), torch.arange(len(val), device=device)
                ).item(),
            )
        return weights | bins.fit_timing(task, train)

    def predict(self, task: Task, state: State, inputs: Inputs) -> np.ndarray:
        with self.seeded_device(task.seed) as device:
            logits = _logits(restore(self.build(task, inputs), state).to(device), inputs, device)
        chances = logits.cpu().double().softmax(1).numpy()
        return bins.incidence(task, state, chances[:, :-1].reshape(len(inputs), task.causes, -1))

    def build(self, task: Task, inputs: Inputs) -> Net:
        _, windows, features = inputs.x.shape
        context = inputs[:0].context().shape[1]
        shape = Shape(windows, features, inputs.n_dynamic, context, self.width, self.layers, self.dropout)
        return Net(BACKBONES[self.backbone](shape), self.width, task.causes * len(task.cuts) + 1)

    def make_loss(self, task: Task, rows: Rows, device: torch.device) -> Loss:
        if self.loss == "deephit":
            return DeepHitLoss(task, rows, device, self.alpha, self.sigma)
        return {"ipcw": WeightedLogLoss, "likelihood": Likelihood}[self.loss](task, rows, device)

    def run_epoch(
        self, net: nn.Module, optimiser: torch.optim.Optimizer, loss: Loss, inputs: Inputs
    ) -> float:
        """One pass in random order. Returns the sum of the batches' losses."""
        total = torch.zeros((), device=loss.device)
        for rows in torch.randperm(len(inputs)).split(self.batch_size * _BATCHES_PER_READ):
            parts = rows.to(loss.device), *as_tensors(inputs[rows.numpy()], loss.device)
            for batch, *features in zip(*(part.split(self.batch_size) for part in parts), strict=True):
                value = loss(net(*features), batch)
                optimiser.zero_grad()
                value.backward()
                optimiser.step()
                total += value.detach()
        return total.item()


def as_tensors(inputs: Inputs, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Values, mask and context. asinh leaves usual z-scores nearly as they are, and tames outliers."""
    x, mask, context = np.arcsinh(inputs.x), np.array(inputs.mask), np.arcsinh(inputs.context())
    return (
        torch.from_numpy(x).to(device),
        torch.from_numpy(mask).to(device),
        torch.from_numpy(context).to(device),
    )


def _logits(net: nn.Module, inputs: Inputs, device: torch.device) -> Tensor:
    return torch.cat([net(*as_tensors(inputs[rows], device)) for rows in batches(len(inputs))])


def _start_at_marginal(head: nn.Linear, task: Task, train: Rows) -> None:
    """An untrained network predicts the Aalen-Johansen curve, so no epoch is spent on learning it."""
    curves = aalen_johansen((train.durations, train.events), task.cuts, causes=task.causes)
    chances = np.r_[np.diff(curves, prepend=0).ravel(), 1 - curves[:, -1].sum()] + 0.1 / len(train)
    with torch.no_grad():
        head.weight.zero_()
        head.bias.copy_(torch.from_numpy(np.log(chances)))
