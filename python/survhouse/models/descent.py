"""What every torch model shares: its options, a seeded device, and early stopping."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from survhouse.errors import SurvhouseError
from survhouse.models.protocol import Rows, State

_EPOCHS_WITHOUT_VALIDATION = 10


class Diverged(SurvhouseError):
    """The loss is no longer a number."""


@dataclass(frozen=True)
class Descent:
    width: int = 64
    layers: int = 2
    dropout: float = 0.2
    learning_rate: float = 2e-3
    weight_decay: float = 0.05
    batch_size: int = 256
    epochs: int = 200
    patience: int = 8
    device: str = "auto"

    @contextmanager
    def seeded_device(self, seed: int) -> Iterator[torch.device]:
        """Make all that torch does repeatable, and give the caller's random state back afterwards."""
        device = self._device()
        on_gpu = device.type == "cuda"
        was_deterministic = torch.are_deterministic_algorithms_enabled()
        with torch.random.fork_rng(devices=[device] if on_gpu else []):
            torch.manual_seed(seed)
            if on_gpu:
                os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
                torch.use_deterministic_algorithms(True)
            try:
                yield device
            finally:
                if on_gpu:
                    torch.use_deterministic_algorithms(was_deterministic)

    def optimiser(self, net: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            net.parameters(), self.learning_rate, weight_decay=self.weight_decay, fused=True
        )

    def descend(
        self, net: nn.Module, run_epoch: Callable[[], float], val: Rows, val_loss: Callable[[], float]
    ) -> State:
        """Train until the validation loss stops falling, and return the weights that had the lowest."""
        epochs = self.epochs if val.can_stop_early else min(self.epochs, _EPOCHS_WITHOUT_VALIDATION)
        best, best_epoch, weights = math.inf, 0, {}
        with tqdm(range(1, epochs + 1), "training", unit="epoch", delay=2, leave=False) as progress:
            for epoch in progress:
                net.train()
                loss = self._finite(run_epoch(), "training", epoch)
                if val.can_stop_early:
                    net.eval()
                    with torch.no_grad():
                        loss = self._finite(val_loss(), "validation", epoch)
                    progress.set_postfix(val_loss=loss, refresh=False)
                if loss < best or not val.can_stop_early:
                    best, best_epoch = loss, epoch
                    weights = {name: value.cpu().numpy().copy() for name, value in net.state_dict().items()}
                elif epoch - best_epoch >= self.patience:
                    break
        return weights

    def _finite(self, loss: float, rows: str, epoch: int) -> float:
        if not math.isfinite(loss):
            raise Diverged(
                f"The {rows} loss became {'NaN' if math.isnan(loss) else 'infinite'} in epoch {epoch}. "
                "The inputs are finite, so the weights overflowed: "
                f"try a learning_rate below {self.learning_rate:g}."
            )
        return loss

    def _device(self) -> torch.device:
        gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
        choices = ["cpu", *(["cuda", *gpus] if gpus else [])]
        if self.device == "auto":
            return torch.device("cuda" if gpus else "cpu")
        if self.device not in choices:
            raise SurvhouseError(
                f"There is no device {self.device!r} here. Choose auto, {', '.join(choices)}."
            )
        return torch.device(self.device)


def restore(net: nn.Module, state: State, prefix: str = "") -> nn.Module:
    """The network with its fitted weights, ready to predict."""
    net.load_state_dict({name: torch.from_numpy(np.array(state[prefix + name])) for name in net.state_dict()})
    return net.eval().requires_grad_(False)
