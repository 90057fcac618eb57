"""Each loss against pycox, or against a loop written from its definition."""

import numpy as np
import pytest
import torch

from survhouse.models import Inputs, Rows, Task
from survhouse.models.bins import bin_numbers
from survhouse.models.losses import DeepHitLoss, Likelihood, WeightedLogLoss
from survhouse.models.pycox_models import pycox

CPU = torch.device("cpu")


def rows_of(durations, events, landmarks=0):
    empty = np.zeros((len(events), 1, 0), np.float32)
    inputs = Inputs(empty, empty, 0, np.zeros(len(events)) + landmarks)
    return Rows(inputs, np.array(durations, float), np.array(events))


def random_case(causes, seed):
    rng, cuts = np.random.default_rng(seed), np.arange(1.0, 6)
    rows = rows_of(rng.integers(1, 6, 60), rng.integers(0, causes + 1, 60))
    logits = torch.tensor(rng.normal(size=(60, causes * 5 + 1)), dtype=torch.float32)
    return Task(cuts, cuts, causes, 0), rows, logits


@pytest.mark.parametrize("causes", [1, 2, 4])
@pytest.mark.parametrize(("alpha", "sigma"), [(0.2, 0.1), (0.0, 1.0), (1.0, 0.1)])
def test_deephit_has_the_value_and_gradient_of_pycox(causes, alpha, sigma):
    task, rows, logits = random_case(causes, seed=causes)
    batch = np.arange(5, 45)
    logits = logits[batch].requires_grad_()
    ours = DeepHitLoss(task, rows, CPU, alpha, sigma)(logits, torch.tensor(batch))

    bins, events = rows.durations[batch].astype(int) - 1, rows.events[batch]
    pairs = pycox.models.data.pair_rank_mat(bins, events)
    relative = (logits[:, :-1] - logits[:, -1:]).view(-1, causes, 5)
    theirs = pycox.models.loss.DeepHitLoss(alpha, sigma)(relative, *map(torch.tensor, (bins, events, pairs)))

    assert ours.item() == pytest.approx(theirs.item(), rel=1e-4)
    gradients = [torch.autograd.grad(loss, logits)[0] for loss in (ours, theirs)]
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-5)


def test_likelihood_by_hand():
    task = Task(np.array([4.0, 8.0]), np.array([4.0, 8.0]), causes=2, seed=0)
    rows = rows_of([4, 4.1, 0, 1.9, 2.1, 8], [1, 2, 2, 0, 0, 0])
    assert bin_numbers(task, rows).tolist() == [1, 2, 1, 0, 1, 2]
    logits = torch.tensor([0.1, 0.2, 0.05, 0.25, 0.4]).log().expand(6, -1)
    expected = -np.log([0.1, 0.25, 0.05, 1, 0.85, 0.4]).mean()
    assert Likelihood(task, rows, CPU)(logits, torch.arange(6)).item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("causes", [1, 3])
def test_weighted_log_loss_matches_its_definition(causes):
    task, rows, logits = random_case(causes, seed=7)
    durations, events = rows.durations, rows.events
    cif = logits.softmax(1)[:, :-1].view(60, causes, 5).cumsum(2).numpy()

    def uncensored_before(time):
        return np.prod(
            [
                1
                - np.sum((durations == s) & (events == 0))
                / np.sum((durations > s) | (durations == s) & (events == 0))
                for s in range(1, int(time))
            ]
        )

    total = 0
    for i in range(60):
        for j, cut in enumerate(task.cuts):
            if events[i] and durations[i] <= cut:
                total -= np.log(cif[i, events[i] - 1, j]) / uncensored_before(durations[i])
            elif durations[i] >= cut:
                total -= np.log(1 - cif[i, :, j].sum()) / uncensored_before(cut)
    assert WeightedLogLoss(task, rows, CPU)(logits, torch.arange(60)).item() == pytest.approx(
        total / 300, 1e-4
    )


def test_a_late_landmark_is_not_scored_past_its_horizon():
    task = Task(np.array([4.0, 8.0]), np.array([4.0, 8.0]), causes=1, seed=0)
    rows = rows_of([2, 8, 2, 4], [1, 0, 1, 0], landmarks=np.array([0, 0, 4, 4]))
    assert WeightedLogLoss(task, rows, CPU).weights.tolist() == [[1, 1], [1, 1], [1, 0], [1, 0]]
