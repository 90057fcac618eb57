"""Each command replaces what it wrote, and nothing else. All the data is synthetic."""

import pytest

import survhouse
from fake_warehouse import seeded_export
from survhouse import SurvhouseError
from survhouse.overwriting import RECORD, results_folder


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    root = tmp_path_factory.mktemp("export")
    tensors, home = seeded_export(root, stays=100), root / "warehouse"
    few = seeded_export(root / "few", stays=10)  # its report is quick, as it has no figure
    run = survhouse.train(tensors, root / "run", "aalen-johansen").parent
    return {
        "train": lambda out: survhouse.train(tensors, out, "aalen-johansen"),
        "predict": lambda out: survhouse.predict(run, "eicu", out, home=home),
        "evaluate": lambda out: survhouse.evaluate(tensors, run, out, resamples=0),
        "report": lambda out: survhouse.report(few, out / "report.html"),
        "sql": lambda out: survhouse.sql("eicu", "from cohort", out=out / "rows.csv", home=home),
    }


def contents(folder):
    files = (file for file in folder.rglob("[!.]*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@pytest.mark.parametrize("name", ["train", "predict", "evaluate", "report", "sql"])
def test_no_file_of_the_users_is_replaced(commands, tmp_path, name):
    command, out = commands[name], tmp_path / "out"
    command(out)
    (out / "mine.txt").write_text("mine")
    whole = contents(out)
    command(out)
    assert contents(out) == whole
    for number, file in enumerate(sorted(whole.keys() - {"mine.txt"})):
        fresh = tmp_path / str(number)
        (fresh / file).parent.mkdir(parents=True)
        for folder, text in {fresh: b"mine", out: whole[file] + b" edited"}.items():
            (folder / file).write_bytes(text)
            before = contents(folder)
            with pytest.raises(SurvhouseError, match=f"would overwrite .*{file}"):
                command(folder)
            assert contents(folder) == before
        (out / file).write_bytes(whole[file])


def test_commands_share_a_folder_but_not_a_file(commands, tmp_path):
    for name in ["train", "evaluate", "report", "sql"] * 2:
        commands[name](tmp_path)
    assert {"model/model.json", "metrics.csv", "report.html", "rows.csv"} < contents(tmp_path).keys()
    with pytest.raises(SurvhouseError, match=r"predictions\.npz, which this command did not write"):
        commands["predict"](tmp_path)


def write(out, *names, during=lambda: None, **options):
    with results_folder(out, "test", **options) as stage:
        for name in names:
            (stage / name).write_text("ours")
        during()


def test_only_unchanged_files_of_an_earlier_run_are_removed(tmp_path):
    write(tmp_path, "stale", "edited", "kept")
    write(tmp_path, "new", keep_earlier=True)
    assert len(contents(tmp_path)) == 4
    (tmp_path / "edited").write_text("mine")
    write(tmp_path, "kept")
    assert contents(tmp_path) == {"edited": b"mine", "kept": b"ours"}


@pytest.mark.parametrize("name", ["old", "new"])
def test_a_file_saved_during_the_work_is_kept(tmp_path, name):
    write(tmp_path, "old")
    with pytest.raises(SurvhouseError, match="would overwrite"):
        write(tmp_path, "old", "new", during=lambda: (tmp_path / name).write_text("saved meanwhile"))
    assert (tmp_path / name).read_text() == "saved meanwhile"


def test_an_empty_file_holds_nothing_to_lose(tmp_path):
    (tmp_path / "made by mktemp").touch()
    write(tmp_path, "made by mktemp")
    assert contents(tmp_path) == {"made by mktemp": b"ours"}


@pytest.mark.parametrize("record", ["", "[]", '{"test": 1}'])
def test_a_damaged_record_claims_nothing(tmp_path, record):
    write(tmp_path, "a")
    (tmp_path / RECORD).write_text(record)
    with pytest.raises(SurvhouseError, match="would overwrite"):
        write(tmp_path, "a")


def test_a_record_cannot_claim_a_file_outside_its_folder(tmp_path):
    (tmp_path / "a").write_text("ours")
    write(tmp_path / "out", "a")
    record = tmp_path / "out" / RECORD
    record.write_text(record.read_text().replace('"a"', '"../a"'))
    write(tmp_path / "out", "b")
    assert (tmp_path / "a").exists()
