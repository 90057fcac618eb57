"""synth repeats itself, refuses bad arguments, and replaces only its own files."""

import pytest

from survhouse import SurvhouseError, synth, synthetic
from survhouse.cli import main


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("dataset", synthetic.LAYOUTS)
def test_bytes_depend_on_the_seed_and_not_on_threads(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(synthetic.LAYOUTS[dataset], "STAYS_PER_CHUNK", 7)
    written = []
    for threads, seed in [(1, 5), (3, 5), (3, 6)]:
        monkeypatch.setattr(synthetic, "THREADS", threads)
        written.append(contents(synth(dataset, tmp_path, stays=25, seed=seed)))
    assert written[0] == written[1]
    assert written[1] != written[2]


@pytest.mark.parametrize("dataset", synthetic.LAYOUTS)
def test_a_single_stay_can_be_written(dataset, tmp_path):
    for seed in range(5):
        folder = synth(dataset, tmp_path, stays=1, seed=seed)
        assert all((folder / name).is_file() for name in synthetic.LAYOUTS[dataset].HEADERS)


@pytest.mark.parametrize(
    "name", ["patient.csv.gz", "PATIENT.csv", "data/lab.csv", "SHA256SUMS.txt", "synthetic.json"]
)
def test_files_that_may_be_real_are_left_alone(name, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("real")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(SurvhouseError, match="new or empty folder"):
        synth("eicu", tmp_path, stays=3)
    assert sorted(tmp_path.rglob("*")) == before
    assert (tmp_path / name).read_text() == "real"


def test_a_file_replaced_since_the_last_run_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    (synth("eicu", tmp_path, stays=3) / "lab.csv.gz").write_text("real")
    with pytest.raises(SurvhouseError, match=r"lab\.csv\.gz is not as synth wrote it"):
        synth("eicu", tmp_path, stays=3)
    assert (tmp_path / "lab.csv.gz").read_text() == "real"
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_data_sets_do_not_mix(tmp_path):
    with pytest.raises(SurvhouseError, match="holds synthetic eicu files"):
        synth("mcmed", synth("eicu", tmp_path, stays=3), stays=3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mimic"], "Choose one of: mimiciv, eicu, mcmed"),
        (["eicu", "--stays", "0"], "from 1 to 1,000,000"),
        (["eicu", "--stays", "1000001"], "from 1 to 1,000,000"),
        (["eicu", "--seed", "-1"], "0 or more"),
    ],
)
def test_bad_arguments_are_explained(arguments, message, tmp_path, capsys):
    assert main(["synth", *arguments, "--out", str(tmp_path / "raw")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "raw").exists()
