"""Four proofs from raw files to output bytes, each followed by the leak that makes it fail.

They are in one file because they share their builds.
"""

import re
import shutil
from functools import cache, cached_property
from importlib import import_module
from itertools import count

import duckdb
import numpy as np
import pytest

import survhouse
from project_files import changed_files, copy_project, digests
from raw_records import NEW_NAME, SPLIT, Records, write_tables
from survhouse.settings.project import PACKAGE_DIR
from survhouse.warehouse.connection import warehouse_path

RADIOLOGY = {"radiology": True, "radiology_model": "sentence-transformers/all-MiniLM-L6-v2"}
EVERYWHERE = SPLIT | {"unmapped_features": True, "dynamic_method": "median", "top_n_codes": 40}
EVERYWHERE |= {"treatments": True, "scores": True}
ICU = {
    "outcome": "death_or_discharge",
    "max_hours": 12,
    "landmark_hours": [6, 12, 24],
    "lookback_hours": 6,
    "cohort_filter": "coalesce(max_heart_rate, 0) < 115 and coalesce(weight, 0) < 120",
}
SETTINGS = {
    "mimiciv": EVERYWHERE | ICU | RADIOLOGY,
    "eicu": EVERYWHERE | ICU | {"outcome": "aki"},
    "mcmed": EVERYWHERE
    | RADIOLOGY
    | {"max_hours": 2, "landmark_hours": [0, 1, 3], "cohort_filter": "coalesce(mean_sbp, 0) < 150"},
}
STAYS = {"mimiciv": 60, "eicu": 80, "mcmed": 120}
# Each enters the project at another model, and has to reach the end from there.
EARLIER_SETTINGS = {
    "mimiciv": {"lookback_hours": 0, "max_hours": 24, "first_stay_only": True},
    "eicu": {"outcome": "unit_exit", "max_horizon_hours": 100, "seed": 8},
    "mcmed": {"cohort_filter": "age > 30", "num_windows": 1, "features": ["heart_rate", "sbp"]},
}
EARLIER_SEEDS = [
    ("concepts.csv", "spo2,dynamic,%,30,", "spo2,dynamic,%,93,"),
    ("code_map.csv", "mimiciv,chartevents,220210,resp_rate,\n", ""),  # chartevents must be read again
    ("outcomes.csv", "death_or_discharge,discharge,2,discharged alive", "death_or_discharge,discharge,0,"),
]

# The leaks share one copy of the project, so each moves features of its own.
LEAKS = [
    # The future
    ("stg_mimiciv__chart_values.sql", "'chart.storetime'", "'chart.charttime'"),
    ("mimic_items.sql", "gases.known_seconds, arterial.known_seconds", "gases.known_seconds"),
    ("stg_mimiciv__diagnoses.sql", "admissions.dischtime)", "admissions.admittime)"),
    ("reports.sql", "< (reports.origin_hour", "<= (reports.origin_hour"),
    ("int_hourly.sql", "revised_hour > readings", "revised_hour - 1e9 > readings"),
    ("raw_eicu__nurse_charting.sql", "nursingchartentryoffset", "nursingchartoffset"),
    ("raw_eicu__respiratory_charting.sql", "respchartentryoffset", "respchartoffset"),
    ("stg_mimiciv__infusions.sql", "    known_seconds,\n", "    measured_seconds as known_seconds,\n"),
    ("stg_mimiciv__fluids.sql", "rate * case", "amount * case"),
    ("stg_mimiciv__antibiotics.sql", "'orders.entertime'", "'orders.starttime'"),
    ("stg_mimiciv__urine.sql", "    known_seconds\n", "    measured_seconds as known_seconds\n"),
    ("raw_eicu__intake_output.sql", "intakeoutputentryoffset", "intakeoutputoffset"),
    ("raw_eicu__medication.sql", "drugorderoffset", "drugstartoffset"),
    # The order of rows
    (
        "int_windows.sql",
        "{{ aggregated('feature', features, ways) }}",
        "if(feature = 'sbp', first(value), {{ aggregated('feature', features, ways) }})",
    ),
    # A dependency that the cache cannot see
    ("int_windows.sql", "{{ ref('int_hourly') }}", "{% do ref('int_hourly') %} int_hourly"),
]
CLINICAL_LEAKS = {
    "norepinephrine_equivalent",
    "fluids",
    "antibiotic",
    "urine_output",
    "sofa",
    "news2",
    "saps2",
    "charlson",
}
# A predicate's events do come from the future, and the time grid is fitted to them.
FROM_LABELS = "durations_|events_|y_|cuts_|out_features_|preprocessing"
# Without a filter or a scaler, a leak into one feature moves no other.
FEATURES_APART = {"cohort_filter": None, "scaling_method": "none", "dynamic_method": "zero"}


class Builds:
    """Exports of one data set's synthetic files and their variants. Each is built when first asked for."""

    def __init__(self, dataset, folder, records, settings, project=PACKAGE_DIR):
        self.dataset, self.folder, self.records = dataset, folder, records
        self.settings, self.project = settings, project
        self.raw = write_tables(records.tables, folder / "raw")
        self._numbers = count()

    def run(self, raw, settings=None, *, after=None, project=None):
        """Build from nothing, or on the warehouse that was kept with the export `after`."""
        home, out = self.folder / "home", self.folder / f"out{next(self._numbers)}"
        warehouse = warehouse_path(self.dataset, home)
        warehouse.unlink(missing_ok=True)
        if after:
            shutil.copy(warehouse_path(self.dataset, after / ".home"), warehouse)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SURVHOUSE_PROJECT", str(project or self.project))
            survhouse.run(self.dataset, raw, out, self.settings | (settings or {}), home=home)
        (out / ".home").mkdir()
        shutil.copy(warehouse, out / ".home")
        return out

    @cached_property
    def original(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SURVHOUSE_THREADS", "1")
            patch.setenv("TZ", "UTC")
            return self.run(self.raw)

    @cached_property
    def another_future(self):
        tables = self.records.with_another_future(self.settings["landmark_hours"])
        folder = write_tables(tables, self.folder / "future")
        return self.run(self.raw, {"files": {name: str(folder / f"{name}.csv") for name in tables}})

    @cached_property
    def other_held_out_patients(self):
        return self.run(write_tables(self.records.with_other_held_out_patients(), self.folder / "held_out"))

    @cached_property
    def shuffled(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SURVHOUSE_THREADS", "5")
            patch.setenv("TZ", "Pacific/Chatham")
            return self.run(write_tables(self.records.shuffled(), self.folder / "shuffled"))

    @cached_property
    def rows_before_the_cut(self):
        return self.records.rows_before_the_cut(self.settings["landmark_hours"])


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    """They are drawn from the arrays that are compared here, and would add a tenth to the time."""
    monkeypatch.setattr("survhouse.exporting.write_export_figures", lambda *_: None)


@pytest.fixture(scope="module")
def builds_of(tmp_path_factory):
    @cache
    def builds_of(dataset):
        folder = tmp_path_factory.mktemp(dataset)
        return Builds(dataset, folder, Records(dataset, folder / "synth", STAYS[dataset]), SETTINGS[dataset])

    return builds_of


@pytest.fixture(params=SETTINGS)
def builds(request, builds_of):
    return builds_of(request.param)


@pytest.fixture(scope="module")
def leaky_builds_of(builds_of, tmp_path_factory):
    project = copy_project(tmp_path_factory.mktemp("leaky"), LEAKS)

    @cache
    def leaky_builds_of(dataset):
        folder, settings = tmp_path_factory.mktemp(f"leaky_{dataset}"), SETTINGS[dataset] | FEATURES_APART
        return Builds(dataset, folder, builds_of(dataset).records, settings, project)

    return leaky_builds_of


def features_by_row(out):
    """The bytes of each feature, with its mask, for each (stay, landmark)."""
    tensors, rows = survhouse.load(out), {}
    names = [feature["name"] for feature in tensors.manifest["features"]]
    for split in (tensors.train, tensors.val, tensors.test):
        cells = np.stack([split.x, split.mask], axis=1)
        for place, row in enumerate(zip(split.stay_ids.tolist(), split.landmarks.tolist(), strict=True)):
            rows[row] = {name: cells[place, :, :, column].tobytes() for column, name in enumerate(names)}
            for name in ("icd", "rad", "rad_mask"):
                if (array := getattr(split, name)) is not None:
                    rows[row][name] = array[place].tobytes()
    return rows


def moved_features(first, second, among=None):
    """The features that differ in any of some rows. A row that came or went moves `cohort`."""
    first, second = features_by_row(first), features_by_row(second)
    moved = set()
    for row in first.keys() | second.keys() if among is None else among:
        if row in first and row in second:
            moved |= {name for name, _ in first[row].items() ^ second[row].items()}
        elif row in first or row in second:
            moved.add("cohort")
    return moved


def changed_training_files(first, second):
    """Every file but the manifest and those of the val and test splits."""
    return {name for name in changed_files(first, second) if not re.search("_val|_test|manifest", name)}


# 1. The future


def test_nothing_unknown_at_the_landmark_moves_a_feature(builds):
    before, after = builds.original, builds.another_future
    assert not moved_features(before, after, builds.rows_before_the_cut)
    changed = changed_training_files(before, after)
    assert all(builds.settings.get("outcome") == "aki" and re.match(FROM_LABELS, name) for name in changed)

    # The same changes do reach the rows of later landmarks and stays, which may know them.
    modalities = {"icd", "rad"} if builds.settings.get("radiology") else set()
    treatment = "urine_output" if builds.dataset == "eicu" else "vasopressor"
    assert moved_features(before, after) >= {"heart_rate", "sodium", "sofa", treatment, *modalities}


def test_no_event_is_dated_before_it_was_known(builds_of):
    builds = builds_of("eicu")
    cuts = dict(sorted(builds.rows_before_the_cut))  # each stay's last landmark
    before, after = (
        {
            (stay, hours, event)
            for split in (tensors.train, tensors.val, tensors.test)
            for stay, hours, event in zip(split.stay_ids, split.durations, split.events, strict=True)
        }
        for tensors in map(survhouse.load, (builds.original, builds.another_future))
    )
    assert any(event == 1 and hours <= cuts.get(stay, 0) for stay, hours, event in before)
    assert before != after
    assert all(hours > cuts.get(stay, 0) for stay, hours, _ in before ^ after)


@pytest.mark.parametrize(
    ("dataset", "leaked", "sound"),
    [
        (
            "mimiciv",
            {"heart_rate", "gcs_total", "intubated", "weight", "height", "pao2", "icd", "rad"}
            | CLINICAL_LEAKS,
            "sodium",
        ),
        (
            "eicu",
            {"sodium", "glucose", "gcs_total", "temperature", "fio2", "urine_output", "fluids", "antibiotic"},
            "heart_rate",
        ),
    ],
)
def test_a_leak_from_the_future_is_caught(leaky_builds_of, dataset, leaked, sound):
    leaky = leaky_builds_of(dataset)
    moved = moved_features(leaky.original, leaky.another_future, leaky.rows_before_the_cut)
    assert moved >= leaked
    assert sound not in moved


# 2. Held-out patients


def test_held_out_patients_move_nothing_that_is_trained_on_or_fitted(builds):
    before, after = builds.original, builds.other_held_out_patients
    assert not changed_training_files(before, after)

    held_out = {name for name in digests(before) if re.search("_val|_test", name)}
    assert changed_files(before, after) >= held_out
    dropped = survhouse.load(after).manifest["dropped_features"]
    assert any(f".{NEW_NAME}" in feature["feature"] for feature in dropped)


def test_fitting_on_held_out_patients_is_caught(builds_of, monkeypatch, tmp_path):
    export = import_module("survhouse.tensors.export")
    fit = export.fit

    def fit_on_everyone(reader, settings):
        reader.con.execute("create or replace temp view training_rows as from export_rows")
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(reader.rows, "train", range(reader.rows["test"].stop))
            return fit(reader, settings)

    builds = builds_of("eicu")
    sources = {"before": builds.original, "after": builds.other_held_out_patients}
    monkeypatch.setattr(export, "fit", fit_on_everyone)
    for name, source in sources.items():
        survhouse.export("eicu", tmp_path / name, {"scaling_method": "none"}, home=source / ".home")
    changed = changed_training_files(tmp_path / "before", tmp_path / "after")
    assert changed >= {"x_train_eicu.npy", "preprocessing.json", "feature_names.pkl"}


# 3. Order


def test_row_order_threads_and_time_zone_change_no_byte(builds):
    assert not changed_files(builds.original, builds.shuffled)


def test_a_dependence_on_row_order_is_caught(leaky_builds_of):
    leaky = leaky_builds_of("eicu")
    assert "x_train_eicu.npy" in changed_files(leaky.original, leaky.shuffled)
    assert moved_features(leaky.original, leaky.shuffled) == {"sbp"}


# 4. Rebuilds. Each starts from a cold build of something else, so a table that was wrongly kept would show.


def test_a_rebuild_with_other_settings_equals_a_cold_build_and_reads_no_raw_file(builds, tmp_path):
    raw = shutil.copytree(builds.raw, tmp_path / "raw")
    earlier = builds.run(raw, EARLIER_SETTINGS[builds.dataset])
    assert f"x_train_{builds.dataset}.npy" in changed_files(builds.original, earlier)

    # A table that is parsed again is replaced, and loses a mark on its column.
    firsts = (
        "from duckdb_columns() where schema_name = 'shared' and table_name ^@ 'raw_' and column_index = 1"
    )
    with duckdb.connect(warehouse_path(builds.dataset, earlier / ".home")) as con:
        for table, column in con.sql(f"select table_name, column_name {firsts}").fetchall():
            con.execute(f"comment on column shared.{table}.{column} is 'marked'")
    rebuilt = builds.run(raw, after=earlier)
    assert not changed_files(builds.original, rebuilt)
    with duckdb.connect(warehouse_path(builds.dataset, rebuilt / ".home")) as con:
        assert con.sql(f"select distinct comment {firsts}").fetchall() == [("marked",)]


def test_a_rebuild_with_other_files_equals_a_cold_build(builds):
    assert not changed_files(builds.original, builds.run(builds.raw, after=builds.another_future))


def test_a_rebuild_with_other_seeds_equals_a_cold_build(builds_of, tmp_path):
    builds, project = builds_of("mimiciv"), copy_project(tmp_path, EARLIER_SEEDS)
    earlier = builds.run(builds.raw, project=project)
    assert moved_features(builds.original, earlier) >= {"spo2", "resp_rate"}
    assert "events_train_mimiciv.npy" in changed_files(builds.original, earlier)

    shutil.copytree(PACKAGE_DIR / "seeds", project / "seeds", dirs_exist_ok=True)
    assert not changed_files(builds.original, builds.run(builds.raw, after=earlier, project=project))


def test_a_stale_table_is_caught(leaky_builds_of):
    leaky = leaky_builds_of("eicu")
    rebuilt = leaky.run(leaky.raw, after=leaky.another_future)
    assert "heart_rate" in moved_features(leaky.original, rebuilt)
