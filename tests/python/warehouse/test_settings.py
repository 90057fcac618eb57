import random

import pytest

from dbt_survhouse.macro_api import names_in, require_offered
from handmade import dbt
from survhouse import SurvhouseError
from survhouse.ingest.files import settings_for
from survhouse.settings.config import gather


def shape(settings):
    return settings["max_hours"], settings["num_windows"], settings["window_size_hours"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (24, 6, 4)),
        ({"max_hours": 48}, (48, 12, 4)),
        ({"max_hours": 6}, (6, 6, 1)),
        ({"max_hours": 5}, (5, 5, 1)),
        ({"num_windows": 24}, (24, 24, 1)),
        ({"window_size_hours": "12"}, (24, 2, 12)),
        ({"num_windows": 4, "window_size_hours": 12}, (48, 4, 12)),
        ({"max_hours": 12, "num_windows": 2}, (12, 2, 6)),
    ],
)
def test_what_is_left_out_is_derived(given, expected):
    settings = settings_for("eicu", given)
    assert shape(settings) == expected
    assert settings["landmark_hours"] == [expected[0]]


def test_windows_either_fill_the_span_as_asked_or_are_refused():
    generator, accepted = random.Random(0), 0
    for _ in range(300):
        names = generator.sample(["max_hours", "num_windows", "window_size_hours"], generator.randint(1, 3))
        given = {name: generator.choice([1, 2, 3, 5, 6, 12]) for name in names}
        try:
            settings = settings_for("mimiciv", given)
        except SurvhouseError:
            continue
        span, count, size = shape(settings)
        assert span == count * size
        assert given.items() <= settings.items()
        accepted += 1
    assert accepted > 100


def test_text_is_typed():
    given = {"min_age": "none", "val": "1e-1", "first_stay_only": "True", "landmark_hours": "48, 12,48"}
    settings = settings_for("eicu", given)
    assert [settings[name] for name in given] == [None, 0.1, True, [12, 48]]
    assert settings["train"] == pytest.approx(0.9 * 70 / 85)


def test_each_data_set_has_its_defaults():
    settings = settings_for("mcmed", {})
    assert (shape(settings), settings["max_horizon_hours"], settings["outcome"]) == (
        (3, 3, 1),
        24,
        "disposition",
    )
    assert (settings["icd"], settings_for("eicu", {})["icd"]) == (True, False)
    assert shape(settings_for("mcmed", {"preset": "survbench"})) == (6, 6, 1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"max_hour": 1}, "Unknown setting 'max_hour'"),
        ({"max_hours": 1.5}, "max_hours.*whole number"),
        ({"max_hours": "a day"}, "max_hours.*a number"),
        ({"max_hours": None}, "max_hours needs a value"),
        ({"max_horizon_hours": "inf"}, "max_horizon_hours.*a number"),
        ({"num_windows": 0}, "num_windows.*at least 1"),
        ({"num_windows": 5}, "must multiply"),
        ({"landmark_hours": [24, 240]}, "landmark_hours.*before max_horizon_hours"),
        ({"landmark_hours": []}, "empty list"),
        ({"min_stay_hours": 25}, "selects on the future"),
        ({"train": 0.7, "val": 0.2, "test": 0.2}, "sum to 1"),
        ({"train": 0.9, "val": 0.2}, "sum to 1"),
        ({"min_age": 60, "max_age": 50}, "min_age"),
        ({"first_stay_only": "maybe"}, "true or false"),
        ({"icd": True}, "icd.*false for this data set"),
        ({"timeseries": False, "static": False}, "no input"),
        ({"split_by": "files"}, "person or hospital"),
        ({"test_groups": [73]}, "need split_by"),
        ({"split_by": "hospital", "test_groups": [1], "val_groups": "1"}, "share a group"),
        ({"preset": "fast"}, "no preset 'fast'"),
        ({"cohort_filter": "stay_id in (select stay_id from labels)"}, "no comment or subquery"),
        ({"cohort_filter": "exists (FROM labels)"}, "no comment or subquery"),
        ({"cohort_filter": "true; drop table cohort"}, "one predicate"),
    ],
)
def test_impossible_settings_are_named(given, message):
    with pytest.raises(SurvhouseError, match=message):
        settings_for("eicu", given)


def test_dbt_refuses_them_too(tmp_path):
    for variable, message in {"max_hour": "Did you mean max_hours", "n_time_bins": "export_tensors"}.items():
        result = dbt("build", "--target", "eicu", "--vars", f"{variable}: 12", home=tmp_path / "warehouse")
        assert result.returncode != 0
        assert message in result.stdout
        assert "Traceback" not in result.stdout + result.stderr


def test_the_command_line_wins_over_the_config(tmp_path):
    (tmp_path / "study.yml").write_text("max_hours: 12\nseed: 1\nn_time_bins: 5\n")
    config = gather("eicu", {"seed": "2"}, preset="survbench", config=tmp_path / "study.yml")
    assert config.sql == {"max_hours": "12", "seed": "2", "preset": "survbench"}
    assert config.export.n_time_bins == 5


def test_a_configs_labels_stay_as_they_are_written(tmp_path):
    (tmp_path / "study.yml").write_text(
        "causes: {Yes: death, 1.10: 2150-13-45}\ncensored_values: [No]\nsplit_by: hospital\n"
        "test_groups: [010, 1:30]\nmax_horizon_hours: 4.8e+1\nmin_age: ~\nfirst_stay_only: yes\n"
    )
    expected = {
        "causes": {"Yes": "death", "1.10": "2150-13-45"},
        "censored_values": ["No"],
        "test_groups": ["010", "1:30"],
        "max_horizon_hours": 48,
        "min_age": None,
        "first_stay_only": True,
    }
    settings = settings_for("custom", gather("custom", config=tmp_path / "study.yml").sql)
    assert {name: settings[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_hour: 12", "Did you mean max_hours"),
        ("- 12", "study.yml.*key: value"),
        ("a: [", "study.yml"),
        ("seed: 1\nmax_hours: 12\nseed: 2", "Line 3 repeats seed"),
        ("files:\n  lab:\n", "files needs one value for 'lab'"),
        ("out: [a, b]", "one path"),
        ("dataset: {name: eicu}\noutput: {files: x.npy}", "must be a map"),
        ("dataset: {files: {vital_periodic: a.csv, vitalPeriodic: b.csv}}", "two files for vitalPeriodic"),
        ("dataset: {name: eicu}\nsplits: {trian: 0.5}", "study.yml: Unknown key splits.trian"),
        ("dataset: {name: mcmed}", "dataset.name is 'mcmed'"),
        ("dataset: {name: eicu}\nsplits: {split_by: stay}", "can only be 'patient'"),
    ],
)
def test_bad_configs(tmp_path, text, message):
    (tmp_path / "study.yml").write_text(text)
    with pytest.raises(SurvhouseError, match=message):
        gather("eicu", config=tmp_path / "study.yml")


def test_words_of_sql_are_not_taken_for_misspelt_features():
    features = [
        "ast",
        "alt",
        "ands",
        "dates",
        "texts",
        "nulls",
        "trues",
        "doubles",
        "lengths",
        "likes",
        "age",
    ]
    predicate = """
        cast(age as double) > 1e3 and length(cast(ast as text)) > 0 and 'agee' like 'a%' and alt is not null
        and case when date '2020-01-01' is null then true else false end
    """
    offered = dict.fromkeys(features, True)
    require_offered(names_in(predicate, "It"), offered, "It")
    with pytest.raises(Exception, match="Did you mean age"):
        require_offered(names_in(f"{predicate} and agee > 1", "It"), offered, "It")
