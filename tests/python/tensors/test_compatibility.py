"""Programs written for SurvBench, and pycox, read the export as it is."""

import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fake_warehouse import seeded_export
from survhouse import SurvhouseError, export, load


@pytest.fixture(scope="module")
def tensors(tmp_path_factory):
    return seeded_export(tmp_path_factory.mktemp("export"), stays=800)


def unpickle(path):
    return pickle.loads(path.read_bytes())


def export_again(tensors, out, settings=None, **options):
    return export("eicu", out, settings, home=tensors.path.with_name("warehouse"), **options)


def test_pickles(tensors):
    durations, events = unpickle(tensors.path / "y_val_surv_eicu.p")
    assert_array_equal(durations, tensors.val.durations)
    assert_array_equal(events, tensors.val.events)
    names = unpickle(tensors.path / "feature_names.pkl")
    assert names["dynamic_names"] == ["vital_0", "vital_1", "vital_2", "vital_3"]
    assert [names["all_names"][index] for index in names["static_indices"]] == names["static_names"]
    assert (names["num_dynamic"], names["num_static"], names["num_total"]) == (4, 8, tensors.train.x.shape[2])
    assert unpickle(tensors.path / "modality_info.pkl") == {
        "active_modalities": ["timeseries", "static", "icd"],
        "competing_risks": False,
        "n_events": 1,
    }


def test_scaler_is_the_one_that_scikit_learn_would_fit(tensors, tmp_path):
    from sklearn.preprocessing import StandardScaler

    unscaled = export_again(tensors, tmp_path, {"scaling_method": "none"}).train
    raw = np.where(unscaled.mask, unscaled.x, np.nan).reshape(-1, 12).astype(float)
    with warnings.catch_warnings(action="error"):
        scaler = unpickle(tensors.path / "scaler.pkl")
    assert type(scaler) is StandardScaler
    reference = StandardScaler().fit(raw)
    assert vars(scaler).keys() == vars(reference).keys()
    assert_allclose(scaler.mean_[:5], reference.mean_[:5], rtol=1e-6)
    assert_allclose(scaler.scale_[:5], reference.scale_[:5], rtol=1e-6)
    assert_allclose(np.nan_to_num(scaler.transform(raw)), tensors.train.x.reshape(-1, 12), atol=1e-5)


def test_chosen_file_names(tensors, tmp_path):
    chosen = {"x_train": "x/train", "val_mask": "m.npy", "y_val": "val.p", "scaler": "scaler_eicu.pkl"}
    export_again(tensors, tmp_path, file_names=chosen)
    for name in ["x/train.npy", "x/train_mask.npy", "m.npy", "val.p", "scaler_eicu.pkl"]:
        assert (tmp_path / name).is_file()
    assert not (tmp_path / "scaler.pkl").exists()
    assert_array_equal(load(tmp_path).train.x, tensors.train.x)
    assert_array_equal(load(tmp_path).val.mask, tensors.val.mask)


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        *[
            ({"scaler": name}, "inside the output folder")
            for name in ("../s", "a/../../s", "", ".gitignore", None)
        ],
        ({"scaler": "Manifest.json"}, "share the file name"),
        ({"x_val": "x_train_eicu.npy"}, "share the file name"),
        ({"x_trian": "x.npy"}, "Did you mean x_train"),
        ({"scaler": "link/s.pkl"}, "link that leaves"),
    ],
)
def test_bad_file_names(tensors, tmp_path, chosen, message):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/link").symlink_to(tmp_path)
    with pytest.raises(SurvhouseError, match=message):
        export_again(tensors, tmp_path / "out", file_names=chosen)


def test_absolute_file_name(tensors, tmp_path):
    with pytest.raises(SurvhouseError, match="inside the output folder"):
        export_again(tensors, tmp_path / "out", file_names={"cuts": str(tmp_path / "cuts.npy")})


def test_pycox_logistic_hazard_learns_from_the_files(tensors):
    import torch
    import torchtuples
    from pycox.models import LogisticHazard
    from sksurv.metrics import concordance_index_censored

    def read(name):
        return np.load(tensors.path / f"{name}_eicu.npy")

    torch.manual_seed(0)
    cuts, x = read("cuts"), read("x_train")
    target = LogisticHazard.label_transform(cuts).transform(*unpickle(tensors.path / "y_train_surv_eicu.p"))
    net = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(x[0].size, int(read("out_features"))))
    model = LogisticHazard(net, torchtuples.optim.Adam(0.01), duration_index=cuts)
    model.fit(x, target, batch_size=128, epochs=8, verbose=False)
    risk = 1 - model.predict_surv(read("x_test"))[:, -2]
    assert concordance_index_censored(read("events_test") > 0, read("durations_test"), risk)[0] > 0.65
