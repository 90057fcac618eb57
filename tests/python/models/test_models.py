"""What every built-in model must do, on synthetic exports."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from fake_warehouse import seeded_export
from survhouse.models import Inputs, Rows, Task, as_table, catalogue, sksurv_models
from survhouse.models.fitted import Fitted, Problem
from survhouse.models.scoring import mean_over_causes, scores

EVERY_MODEL = [(name, {}) for name in catalogue.MODELS if name not in catalogue.BACKBONES] + [
    (backbone, {"loss": loss}) for backbone in catalogue.BACKBONES for loss in catalogue.LOSSES
]
SMALL = {
    "width": 16,
    "layers": 1,
    "epochs": 8,
    "learning_rate": 0.01,
    "batch_size": 128,
    "trees": 15,
    "alpha": 0.8,
}


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def tensors(tmp_path_factory):
    options = {"causes": ("death", "discharge"), "landmark_hours": [24, 48]}
    return seeded_export(tmp_path_factory.mktemp("two"), stays=2500, **options)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Four causes of which one never happens, one window, events at time 0, and no validation events."""
    options = {"causes": tuple("abcd"), "num_windows": 1, "require_at_risk": False, "icd": False}
    tensors = seeded_export(tmp_path_factory.mktemp("four"), stays=60, **options)
    durations = np.r_[0, 0, tensors.train.durations[2:]]
    train = replace(tensors.train, events=np.r_[1, 0, tensors.train.events[2:] % 4], durations=durations)
    return replace(tensors, train=train, val=replace(tensors.val, events=0 * tensors.val.events))


def fit(tensors, name, options, seed=0):
    known = catalogue.options_of(catalogue.create(name, {}))
    small = {key: value for key, value in SMALL.items() if key in known}
    return Problem.of(tensors, seed=seed).fit(name, catalogue.create(name, small | options))


def assert_valid(predictions, split):
    cif = predictions.cif
    assert (np.diff(cif) >= 0).all() and cif.min() >= 0 and cif.sum(axis=1).max() <= 1 + 1e-6
    assert not (cif * (predictions.times <= split.origins[:, None, None])).any()


@pytest.mark.parametrize(("name", "options"), EVERY_MODEL, ids=str)
def test_learns_valid_curves_and_survives_saving(tensors, tmp_path, name, options):
    fitted = fit(tensors, name, options)
    predictions = fitted.predict(tensors.test)
    assert_valid(predictions, tensors.test)
    gain = mean_over_causes(scores(predictions, tensors, "test"), "gain")
    assert abs(gain) < 0.002 if name == "aalen-johansen" else gain > 0.1
    fitted.save(tmp_path)
    np.testing.assert_array_equal(Fitted.load(tmp_path).predict(tensors.test).cif, predictions.cif)


@pytest.mark.parametrize(("name", "options"), EVERY_MODEL, ids=str)
def test_awkward_export_gives_valid_repeatable_curves(awkward, name, options):
    first, second = (fit(awkward, name, options).predict(awkward.test) for _ in range(2))
    assert_valid(first, awkward.test)
    np.testing.assert_array_equal(first.cif, second.cif)
    assert first.cif[:, :, -1].mean(axis=0).argmin() == 3


@pytest.mark.parametrize("name", ["blend", "cox", "forest", "deephit", "deepsurv", "mlp"])
def test_no_validation_rows_and_no_information(awkward, name):
    problem = Problem.of(awkward)
    blank = replace(problem.train.inputs, x=0 * problem.train.inputs.x, mask=0 * problem.train.inputs.mask)
    problem = replace(
        problem,
        train=replace(problem.train, inputs=blank),
        val=Rows(blank[:0], np.zeros(0), np.zeros(0, int)),
    )
    assert_valid(problem.fit(name, catalogue.create(name, {})).predict(awkward.test), awkward.test)


@pytest.mark.parametrize("name", ["boosted", "forest", "mlp"])
def test_the_seed_matters(tensors, name):
    first, second = (fit(tensors, name, {}, seed).predict(tensors.test).cif for seed in (0, 1))
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("backbone", catalogue.BACKBONES)
def test_backbones_read_the_mask_the_first_window_and_diagnoses(tensors, backbone):
    fitted, test = fit(tensors, backbone, {"epochs": 1}), tensors.test
    earlier = np.array(test.x)
    earlier[:, 0, 0] += 1
    for change in ({"mask": 1 - test.mask}, {"x": earlier}, {"icd": 1 - test.icd}):
        assert not np.array_equal(fitted.predict(replace(test, **change)).cif, fitted.predict(test).cif)


def test_early_stopping_keeps_the_best_epoch():
    net, losses = torch.nn.Linear(1, 1), iter([3.0, 1.0, 2.0, 2.0, 0.0])
    net.bias.data.zero_()
    val = Rows(None, np.ones(10), np.ones(10))
    descent = catalogue.create("mlp", {"patience": 2})
    weights = descent.descend(net, lambda: net.bias.data.add_(1).item(), val, lambda: next(losses))
    assert (weights["bias"].item(), net.bias.item()) == (2, 4)


def test_table_by_hand():
    x = np.array([[[9, 0, 5], [1, 0, 5], [6, 0, 5], [2, 0, 5], [9, 0, 5]]], np.float32)
    mask = np.array([[[0, 0, 1], [1, 0, 1], [1, 0, 1], [1, 0, 1], [0, 0, 1]]], np.float32)
    table = as_table(Inputs(x, mask, 2, np.array([48]), (np.array([[7.0]]),)))
    n = np.nan
    np.testing.assert_allclose(table, [[2, n, 3, n, 1, n, 6, n, 1, n, 5, 0.6, 0, 1, 2, 7]])


def exponential_rows(count, seed, causes):
    """Constant hazards with random censoring, and the true incidence at 20 times."""
    rng, times = np.random.default_rng(seed), np.linspace(0.05, 1, 20)
    x = rng.uniform(-1, 1, (count, 1, 3)).astype(np.float32)
    rates = np.exp(x[:, 0, :causes])
    waits = np.c_[rng.exponential(2, count).clip(max=1), rng.exponential(1 / rates)]
    total = rates.sum(axis=1)[:, None, None]
    truth = rates[:, :, None] / total * -np.expm1(-total * times)
    rows = Rows(Inputs(x, np.ones_like(x), 0, np.zeros(count)), waits.min(axis=1), waits.argmin(axis=1))
    return Task(times, times[[2, 5, 9, 14, 19]], causes, 0), rows, truth


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("blend", {}),
        ("cox", {}),
        ("deepsurv", {}),
        ("deephit", {"alpha": 1}),
        ("mlp", {"loss": "ipcw"}),
        ("mlp", {"loss": "likelihood"}),
    ],
    ids=str,
)
def test_proper_models_recover_true_competing_risks(name, options):
    task, train, _ = exponential_rows(4000, 0, causes=2)
    _, val, truth = exponential_rows(1000, 1, causes=2)
    model = catalogue.create(name, options)
    error = model.predict(task, model.fit(task, train, val), val.inputs) - truth
    assert np.abs(error).mean() < 0.025
    assert np.abs(error.mean(axis=0)).max() < 0.025


def test_cox_agrees_with_unpenalised_cox():
    task, rows, _ = exponential_rows(1000, 0, causes=1)
    x, model = rows.inputs.x[:, 0], sksurv_models.Cox()
    peer = CoxPHSurvivalAnalysis().fit(x, Surv.from_arrays(rows.events > 0, rows.durations))
    expected = [1 - curve(task.times) for curve in peer.predict_survival_function(x[:50])]
    ours = model.predict(task, model.fit(task, rows, rows), rows.inputs[:50])
    np.testing.assert_allclose(ours[:, 0], expected, atol=0.025)


def test_stored_forest_predicts_as_scikit_survival_does():
    _, rows, _ = exponential_rows(200, 0, causes=1)
    x, bins = rows.inputs.x[:, 0], np.ceil(rows.durations * 4)
    peer = RandomSurvivalForest(5, random_state=0).fit(x, Surv.from_arrays(rows.events > 0, bins))
    state = {f"{name}_1": array for name, array in sksurv_models._nodes(peer, 4).items()}
    expected = peer.predict_cumulative_hazard_function(x, return_array=True)
    np.testing.assert_allclose(sksurv_models._mean_hazard(state, 1, x).cumsum(axis=1), expected, atol=1e-6)
