"""Rows trained a CPU second with our DeepHit loss and with pycox's, on the same network and optimiser.

OMP_NUM_THREADS=1 python benchmarks/models_deephit.py
"""

import time
from itertools import product

import numpy as np
import torch

from survhouse.models import Inputs, Rows, Task
from survhouse.models.bins import bin_numbers
from survhouse.models.network import Network, as_tensors
from survhouse.models.pycox_models import pycox

ROWS, FEATURES, BINS, EPOCHS = 10_240, 50, 10, 5
CPU = torch.device("cpu")


class ForPycox(torch.nn.Module):
    """pycox fixes the last logit at 0, and wants the others by cause."""

    def __init__(self, net: torch.nn.Module, causes: int) -> None:
        super().__init__()
        self.net, self.shape = net, (-1, causes, BINS) if causes > 1 else (-1, BINS)

    def forward(self, *features: torch.Tensor) -> torch.Tensor:
        return self.net(*features)[:, :-1].reshape(self.shape)


def compare(causes: int, batch_size: int) -> np.ndarray:
    rng, cuts = np.random.default_rng(0), np.arange(1.0, BINS + 1)
    x = rng.normal(size=(ROWS, 1, FEATURES)).astype(np.float32)
    inputs = Inputs(x, np.ones_like(x), 0, np.zeros(ROWS))
    rows = Rows(inputs, rng.uniform(1, BINS, ROWS), rng.integers(0, causes + 1, ROWS))
    task, model = Task(cuts, cuts, causes, 0), Network(loss="deephit", batch_size=batch_size)

    net = model.build(task, inputs)
    optimiser, loss = model.optimiser(net), model.make_loss(task, rows, CPU)
    peer_net = ForPycox(model.build(task, inputs), causes)
    kind = pycox.models.DeepHit if causes > 1 else pycox.models.DeepHitSingle
    peer = kind(peer_net, model.optimiser(peer_net), CPU, alpha=model.alpha, sigma=model.sigma)
    features = tuple(part.numpy() for part in as_tensors(inputs, CPU))
    labels = bin_numbers(task, rows) - 1, rows.events if causes > 1 else rows.events.astype(np.float32)

    epochs = (
        lambda: model.run_epoch(net, optimiser, loss, inputs),
        lambda: peer.fit(features, labels, batch_size, verbose=False),
    )
    seconds = [[timed(epoch) for epoch in epochs] for _ in range(1 + EPOCHS)]
    return ROWS / np.median(seconds[1:], axis=0)  # the first epoch compiles pycox's pair matrix


def timed(work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    for causes, batch_size in product((1, 2, 4), (128, 256, 1024)):
        ours, theirs = compare(causes, batch_size)
        print(f"{causes} causes, batch {batch_size}: {ours:,.0f} against {theirs:,.0f}, {ours / theirs:.1f}x")
