"""What can go wrong around a build, through the commands that users type.

The tests are in one file because they share one undisturbed build, and each meets several faults before it
recovers, because a build takes seconds.
"""

import csv
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import survhouse
from project_files import changed_files, copy_project
from survhouse import SurvhouseError
from survhouse.warehouse.connection import connect, open_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="faults are made with Linux's tools")

DATASET = "mcmed"
FILES = {"visits", "numerics", "labs", "pmh"}
# Root may write anywhere, unless it gives that up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
PATIENT_ID = re.compile(r"(?<![\w.-])9\d{7}(?![\w.])")  # the shape of a synthetic MRN or CSN
FAULTY_FILTER = "cast(patient_id as tinyint) > 0"  # DuckDB's own error quotes the id


@dataclass(frozen=True)
class Study:
    raw: Path
    home: Path
    out: Path

    def start(self, *options, before=(), **environment):
        run = [sys.executable, "-m", "survhouse", "run", DATASET, "--raw", self.raw, "--out", self.out]
        return start([*before, *run, *options], SURVHOUSE_HOME=str(self.home), **environment)

    def run(self, *options, **keywords):
        return finish(self.start(*options, **keywords))

    def fails(self, message, *options, **keywords):
        output = finish(self.start(*options, **keywords), status=1)
        assert re.search(message, output.partition("error: ")[2]), output
        return output

    @contextmanager
    def frozen_at(self, name, *options):
        """A build, stopped as dbt writes the named file: its parsed project, or its next model's SQL."""
        for earlier in self.home.rglob(name):
            earlier.unlink()
        build = self.start(*options)
        try:
            wait_until(lambda: any(self.home.rglob(name)) or build.poll() is not None)
            assert build.poll() is None, build.stdout.read()
            os.killpg(build.pid, signal.SIGSTOP)
            yield build
        finally:
            with suppress(ProcessLookupError):
                os.killpg(build.pid, signal.SIGKILL)
            build.communicate()

    def is_refused_as_unfinished(self):
        with pytest.raises(SurvhouseError, match="out of date"):
            survhouse.export(DATASET, self.out, home=self.home)
        return True


def start(command, cwd=None, **environment):
    """In a process group of its own, and with a umask that protects nothing."""
    inherited = {name: value for name, value in os.environ.items() if name != "SURVHOUSE_HOME"}
    return subprocess.Popen(
        command,
        cwd=cwd,
        env=inherited | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        umask=0,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores Ctrl-C
    )


def finish(process, status=0):
    """The output of a command. Whatever went wrong, it has no traceback and names no patient."""
    output, _ = process.communicate(timeout=300)
    assert process.returncode == status, output
    assert "Traceback" not in output, output
    assert not PATIENT_ID.search(output)
    return output


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def files_read(output):
    return set(re.findall(r"Read (\w+) in", output))


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", f"core.excludesFile={os.devnull}", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def open_to_others(folder):
    """The files with content that another user could reach and read."""
    if not folder.stat().st_mode & 0o011:
        return set()
    files = {path.name for path in folder.iterdir() if path.is_file() and path.stat().st_mode & 0o066}
    return files.union(*(open_to_others(path) for path in folder.iterdir() if path.is_dir())) - {".gitignore"}


def set_writable(folder, is_writable):
    subprocess.run(["chmod", "-R", "u+w" if is_writable else "a-w", folder], check=True)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """Built from read-only raw files, into a git repository whose folders already hold a user's notes."""
    raw = survhouse.synth(DATASET, tmp_path_factory.mktemp("raw"), stays=150, seed=1)
    repository = tmp_path_factory.mktemp("repository")
    study = Study(raw, repository / "home", repository / "out")
    git(repository, "init")
    for folder in (study.home, study.out):
        folder.mkdir()
        folder.chmod(0o755)
        (folder / ".notes").touch()
        (folder / ".notes").chmod(0o644)
    set_writable(raw, False)
    assert files_read(study.run(before=AS_A_USER, TZ="UTC", LC_ALL="C.UTF-8")) == FILES
    set_writable(raw, True)
    assert all(map(PATIENT_ID.fullmatch, survhouse.load(study.out).train.patient_ids))
    return study


@pytest.fixture
def study(undisturbed, tmp_path):
    """A copy of the undisturbed warehouse and export, as the earlier results that no fault may harm."""
    copies = {name: shutil.copytree(getattr(undisturbed, name), tmp_path / name) for name in ("home", "out")}
    next(copies["home"].rglob("last_run")).unlink()  # so that dbt runs though nothing has changed
    return replace(undisturbed, **copies)


def test_a_killed_build_harms_nothing_and_its_rerun_reuses_its_work(undisturbed, study):
    shutil.rmtree(study.home)
    for moment in ("partial_parse.msgpack", "raw_mcmed__numerics.sql", "int_totals.sql"):
        with study.frozen_at(moment) as build:
            os.killpg(build.pid, signal.SIGKILL)
        with pytest.raises(SurvhouseError, match=r"no warehouse|no build|out of date"):
            survhouse.export(DATASET, study.out, home=study.home)
        assert not changed_files(undisturbed.out, study.out)

    shutil.rmtree(study.out)
    assert not files_read(study.run()) & {"visits", "numerics", "labs"}  # int_totals comes after them
    assert not changed_files(undisturbed.out, study.out)


@pytest.mark.parametrize("ending", ["Ctrl-C", "kill of the command alone"])
def test_dbt_ends_with_the_command(undisturbed, study, ending):
    with study.frozen_at("raw_mcmed__visits.sql", "--set", "max_hours=2") as build:
        if ending == "Ctrl-C":
            os.killpg(build.pid, signal.SIGINT)
        else:
            build.kill()
        os.killpg(build.pid, signal.SIGCONT)
        output = finish(build, status=130 if ending == "Ctrl-C" else -signal.SIGKILL)
    assert ("Run the same command again" in output) == (ending == "Ctrl-C")
    assert "Warning" not in output
    assert study.is_refused_as_unfinished()  # some tables have the new span, and some the old
    assert not changed_files(undisturbed.out, study.out)


def test_a_full_disk(undisturbed, study):
    (study.home / "mcmed.duckdb").unlink()
    # A limit on the size of files stops dbt's own files, and then the warehouse as it fills.
    for limit in (4_000, 1_200_000):
        study.fails("disk is full. Free some space", before=["prlimit", f"--fsize={limit}"])
        assert not changed_files(undisturbed.out, study.out)
    assert study.is_refused_as_unfinished()

    shutil.rmtree(study.out)
    study.run()
    assert not changed_files(undisturbed.out, study.out)


def test_a_warehouse_whose_creation_is_cut_short_is_not_left_behind(tmp_path):
    script = (
        "import sys, pathlib, survhouse.warehouse.connection as c; c.open_file(pathlib.Path(sys.argv[1]), {})"
    )
    create = [sys.executable, "-c", script, tmp_path / "mcmed.duckdb"]
    assert (
        "disk is full"
        in subprocess.run(["prlimit", "--fsize=5000", *create], capture_output=True, text=True).stderr
    )
    subprocess.run(create, check=True)


def test_folders_and_files_without_permission(undisturbed, study, tmp_path):
    set_writable(study.home, False)
    study.fails("home.*read-only or not yours", before=AS_A_USER)
    replace(study, home=study.home / "new").fails("new.*read-only or not yours", before=AS_A_USER)
    set_writable(study.home, True)

    raw = shutil.copytree(study.raw, tmp_path / "raw")
    (raw / "labs.csv").chmod(0)
    replace(study, raw=raw).fails(r"Permission denied.*labs\.csv", before=AS_A_USER)

    survhouse.export(DATASET, study.out, home=study.home)
    assert not changed_files(undisturbed.out, study.out)


def test_a_second_build_is_refused_and_the_first_finishes(undisturbed, study):
    shutil.rmtree(study.out)
    with study.frozen_at("int_totals.sql") as first:
        study.fails("open in another process.*Wait for that build", "--set", "max_hours=2")
        os.killpg(first.pid, signal.SIGCONT)
        finish(first)
    assert not changed_files(undisturbed.out, study.out)


def test_a_build_is_refused_while_the_warehouse_is_being_read(study):
    with connect(DATASET, study.home):
        study.fails(rf"open in another process \(PID {os.getpid()}\).*notebook", "--set", "max_hours=2")
    assert survhouse.export(DATASET, study.out, home=study.home).manifest["settings"]["max_hours"] == 3


def test_a_raw_file_that_changes_after_its_turn(undisturbed, study, tmp_path):
    study = replace(study, raw=shutil.copytree(study.raw, tmp_path / "raw"))
    with study.frozen_at("int_totals.sql") as build:
        os.utime(study.raw / "visits.csv", ns=(0, 0))
        os.killpg(build.pid, signal.SIGCONT)
        assert f"error: {study.raw / 'visits.csv'} changed during the build" in finish(build, status=1)
    assert study.is_refused_as_unfinished()
    assert not changed_files(undisturbed.out, study.out)


def test_odd_paths_time_zones_and_locales_give_the_same_bytes(undisturbed, tmp_path):
    odd = tmp_path / """Zoë's "研究" [1] (a, b) {{ c }} #2 50% $HOME *"""
    study = Study(shutil.copytree(undisturbed.raw, odd / "raw [a-z]?"), odd / "home", odd / "out")
    shutil.copytree(undisturbed.raw, odd / "raw ab")  # what the brackets would match as a pattern
    (odd / "raw ab" / "labs.csv").write_text("CSN\n")
    study.run(TZ="Australia/Lord_Howe", LC_ALL="C")
    assert not changed_files(undisturbed.out, study.out)


def test_a_folder_that_duckdb_would_misread_is_refused(tmp_path):
    with pytest.raises(SurvhouseError, match="SURVHOUSE_HOME"):
        open_file(tmp_path / "why?" / "mcmed.duckdb", {})


def test_results_are_private_and_ignored_by_git(undisturbed):
    repository = undisturbed.home.parent
    assert open_to_others(undisturbed.home) == open_to_others(undisturbed.out) == {".notes"}
    unignored = git(repository, "ls-files", "--others", "--exclude-standard")
    assert {Path(name).name for name in unignored} == {".notes", ".gitignore"}
    left_by_a_kill = ["home/mcmed.duckdb.wal", "home/mcmed.duckdb.tmp/spill"]
    assert git(repository, "check-ignore", *left_by_a_kill) == left_by_a_kill


def test_plain_dbt_is_as_private_and_logs_no_patient(undisturbed, tmp_path):
    clone = copy_project(tmp_path / "clone")
    git(clone, "init")
    git(clone, "add", ".")
    raw = shutil.copytree(undisturbed.raw, tmp_path / "raw", ignore=shutil.ignore_patterns("SHA256SUMS.txt"))
    build = [Path(sys.executable).with_name("dbt"), "build", "--target", DATASET, "--vars", f"raw_dir: {raw}"]

    finish(start(build, cwd=clone))
    survhouse.export(DATASET, tmp_path / "out", home=clone / "warehouse")
    assert not changed_files(undisturbed.out, tmp_path / "out")
    assert not open_to_others(clone / "warehouse")
    assert not git(clone, "ls-files", "--others", "--exclude-standard")

    # Two faults whose errors from DuckDB would quote a patient: a bad row, and a number that overflows.
    with (raw / "labs.csv").open("a") as file:
        file.write("98765432,secret\n")
    with (raw / "visits.csv").open(newline="") as file:
        visits = list(csv.DictReader(file))
    with (raw / "visits.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(visits[0]))
        writer.writeheader()
        writer.writerows([visits[0] | {"ED_LOS": "1.23456e30"}, *visits[1:]])
    output = finish(start(build, cwd=clone), status=1)
    assert "the row has too few fields" in output
    assert "wrong type or size" in output
    written = [clone / "logs/dbt.log", clone / "target/run_results.json"]
    for text in (output, *(path.read_text(encoding="utf-8") for path in written)):
        assert not re.search(
            rf"secret|4\.444416|Traceback|{PATIENT_ID.pattern}", text
        )  # 1.23456 h, in seconds


def test_a_faulty_filter_names_no_patient(study):
    study.fails("(?s)patient_id.*cohort_filter", "--set", f"cohort_filter={FAULTY_FILTER}")
