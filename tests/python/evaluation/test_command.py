import doctest
import subprocess
import sys
from pathlib import Path

import numpy as np

from fake_warehouse import seeded_export
from survhouse.evaluation.models import named
from survhouse.spreadsheet import read_csv

# Fails the run if evaluating has imported torch, or a GPL library.
RUN = """
import sys
from survhouse.cli import main
status = main(sys.argv[1:])
assert not {"torch", "sksurv", "SurvivalEVAL"} & set(sys.modules)
sys.exit(status)
"""


def test_the_command_scores_an_export_without_torch(tmp_path):
    test = seeded_export(tmp_path, stays=400).test
    risks = np.random.default_rng(0).random((len(test), 1, 1)) * [0.2, 0.6]
    (tmp_path / "cox").mkdir()
    np.savez(tmp_path / "cox/predictions.npz", stay_ids=test.stay_ids, times=[100, 240], cif=risks)
    np.savez(tmp_path / "mine.npz", stay_ids=test.stay_ids, times=[240], cif=risks[:, :, :1])

    def run(arguments):
        command = [sys.executable, "-W", "error", "-c", RUN, "evaluate", "tensors", *arguments.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    done = run("cox/predictions.npz mine.npz --times 48,120 --by sex,race --out scores")
    assert (done.returncode, done.stderr) == (0, "")
    assert "integrated Brier score" in done.stdout
    rows = read_csv(tmp_path / "scores/metrics.csv")
    assert {row["model"] for row in rows} == {"cox", "mine"}
    assert {(row["landmark"], row["cause"], row["time"]) for row in rows} == {
        ("24", "1", time) for time in ("", "48", "120")
    }
    failed = run("absent.npz")
    assert failed.returncode == 1 and failed.stderr.startswith("error: absent.npz: no such file")


def test_names_that_clash_take_their_folders():
    assert list(named(["a/cox/predictions.npz", "b/cox.npz"])) == ["a/cox", "b/cox"]


def test_the_examples_in_the_docs():
    page = Path(__file__).parents[3] / "docs/evaluation.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted and not failed
