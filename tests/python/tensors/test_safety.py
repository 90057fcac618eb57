"""Whatever goes wrong, a folder holds one whole export and all of the user's files."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fake_warehouse import seeded_warehouse
from survhouse import SurvhouseError, export, load, outputs

NEW = {"scaling_method": "none"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return seeded_warehouse(tmp_path_factory.mktemp("home"), stays=60)


@pytest.fixture(scope="module")
def original(home, tmp_path_factory):
    return export("eicu", tmp_path_factory.mktemp("original"), home=home).path


@pytest.fixture
def out(original, tmp_path):
    return Path(shutil.copytree(original, tmp_path / "out"))


def contents(folder):
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    return {name: file.read_bytes() for name, file in files.items() if name[0] != "."}


def python(code, *args, **options):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, args)], text=True, capture_output=True, **options
    )


KILLED = """
import os, signal, sys, survhouse
home, out, event, fatal = sys.argv[1:]
def hook(name, args):
    if name == event and fatal in str(args[0]) and (event != "open" or "w" in str(args[1])):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
survhouse.export("eicu", out, {"scaling_method": "none"}, home=home)
"""


@pytest.mark.parametrize(
    ("event", "file", "survivor"),
    [
        ("open", "x_val_eicu.npy", "old"),
        ("os.rename", ".survhouse.staging", "old"),
        ("os.remove", "manifest.json", "new"),
        ("os.remove", "scaler.pkl", "new"),
        ("os.rename", "scaler.pkl", "new"),
        ("os.rename", "manifest.json", "new"),
    ],
)
def test_kill_leaves_one_whole_export(home, out, tmp_path, event, file, survivor):
    whole = {"old": contents(out), "new": contents(export("eicu", tmp_path / "new", NEW, home=home).path)}
    assert python(KILLED, home, out, event, file).returncode == -signal.SIGKILL
    assert any(contents(out).items() <= files.items() for files in whole.values()), "files are mixed"
    unread = Path(shutil.copytree(out, tmp_path / "unread"))
    load(out, verify=True)
    assert contents(out) == whole[survivor]
    export("eicu", unread, NEW, home=home)
    assert contents(unread) == whole["new"]
    assert [path.name for path in unread.iterdir() if path.is_dir()] == ["figures"]


def test_killed_first_export_is_not_taken_for_finished(home, tmp_path):
    python(KILLED, home, tmp_path, "open", "manifest.json")
    with pytest.raises(SurvhouseError, match="no finished export"):
        load(tmp_path)


def test_disk_that_fills_up_during_the_export(home, out):
    before = contents(out)
    code = (
        "import resource, runpy; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000));"
        "runpy.run_module('export_tensors', run_name='__main__')"
    )
    result = python(code, "--dataset", "eicu", "--out", out, env=os.environ | {"SURVHOUSE_HOME": str(home)})
    assert result.returncode == 1
    assert "the disk is full" in result.stderr
    assert "Traceback" not in result.stderr
    assert contents(out) == before


def test_export_that_cannot_fit_is_refused_before_any_array_is_written(home, out, monkeypatch):
    needed = sum(file.stat().st_size for file in out.glob("x_*"))
    usage = shutil.disk_usage(out)._replace(free=needed - 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    monkeypatch.setattr("survhouse.tensors.preprocessing.Transform", None)
    with pytest.raises(SurvhouseError, match="MB free"):
        export("eicu", out, home=home)


def test_read_only_folder(home, tmp_path, monkeypatch):
    def refuse(*_, **__):  # permission bits would not stop root, which CI may be
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "mkdir", refuse)
    with pytest.raises(SurvhouseError, match="read-only or not yours"):
        export("eicu", tmp_path / "out", home=home)


def test_out_is_a_file(home, out):
    with pytest.raises(SurvhouseError, match="a file is in the way"):
        export("eicu", out / "scaler.pkl", home=home)


def test_second_writer_is_refused_and_readers_go_on(home, out):
    with outputs.claimed_folder(out) as (_, stage):
        (stage / "first").touch()
        with pytest.raises(SurvhouseError, match="Another survhouse command"):
            export("eicu", out, home=home)
        assert (stage / "first").exists()
        load(out, verify=True)


def test_open_arrays_outlive_a_new_export(home, out):
    earlier = load(out)
    x = earlier.train.x.copy()
    assert (export("eicu", out, NEW, home=home).train.x != x).any()
    assert (earlier.train.x == x).all()


@pytest.mark.parametrize("name", ["scaler.pkl", "manifest.json", "preprocessing.json"])
def test_users_file_is_never_overwritten(home, out, tmp_path, name):
    fresh = tmp_path / "fresh"
    fresh.mkdir()
    for folder in (fresh, out):
        (folder / name).write_text("{}")
        before = contents(folder)
        with pytest.raises(SurvhouseError, match=name):
            export("eicu", folder, home=home)
        assert contents(folder) == before


def test_only_our_own_stale_files_go(out, tmp_path):
    (out / "notes.npy").write_text("mine")
    (out / "x_val_icd.npy").write_text("edited")
    export("mcmed", out, home=seeded_warehouse(tmp_path / "home", "mcmed", 60, icd=False))
    written = {*load(out).manifest["files"], "manifest.json"}
    assert contents(out).keys() - written == {"notes.npy", "x_val_icd.npy"}


@pytest.mark.parametrize("rules", [None, "", "*.log"])
def test_outputs_are_private_and_ignored_by_git(home, tmp_path, rules):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    out = tmp_path / "out"
    if rules is not None:
        out.mkdir()
        (out / "mine.py").touch()
        (out / "run.log").touch()
        (out / ".gitignore").write_text(rules)
    t = export("eicu", out, home=home, file_names={"x_train": "a [b]/x*.npy"})
    assert {(out / name).stat().st_mode & 0o777 for name in [*t.manifest["files"], "manifest.json"]} == {
        0o600
    }
    seen = subprocess.check_output(
        ["git", "ls-files", "-o", "--exclude-standard"], cwd=out, text=True
    ).split()
    assert (
        seen
        == {None: [], "": [".gitignore", "mine.py", "run.log"], "*.log": [".gitignore", "mine.py"]}[rules]
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.unlink(), "is missing"),
        (lambda file: os.truncate(file, 200), "cut short"),
        (lambda file: shutil.copy(file.with_name("x_val_eicu.npy"), file), "another export"),
        (lambda file: file.write_bytes(file.read_bytes()[:-1] + b"\x01"), "has changed"),
    ],
)
def test_load_refuses_damage(out, damage, message):
    damage(out / "x_train_eicu.npy")
    with pytest.raises(SurvhouseError, match=message):
        load(out, verify=True)


def test_load_refuses_a_newer_format(out):
    (out / "manifest.json").write_text(json.dumps(load(out).manifest | {"format_version": 99}))
    with pytest.raises(SurvhouseError, match="Upgrade survhouse"):
        load(out)


def test_failed_block_leaves_earlier_files(tmp_path):
    with outputs.staged_files(tmp_path) as stage:
        (stage / "a").write_text("first")
    with pytest.raises(KeyboardInterrupt), outputs.staged_files(tmp_path) as stage:
        (stage / "a").write_text("second")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a": b"first"}


def test_export_never_imports_torch(home, out):
    code = (
        "import sys, survhouse; survhouse.export('eicu', sys.argv[1], home=sys.argv[2]);"
        "print('torch' in sys.modules)"
    )
    assert python(code, out, home).stdout.splitlines()[-1] == "False"
