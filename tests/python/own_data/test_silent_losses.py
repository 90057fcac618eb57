"""What own tables lose is shown, and stops the build when it must be a mistake. All values are invented."""

import numpy as np
import pandas as pd
import pytest

from handmade import command, rows
from survhouse.errors import SurvhouseError
from survhouse.warehouse.build import build
from survhouse.warehouse.losses import losses

ROW = np.arange(120)
STAYS = pd.DataFrame({"stay_id": ROW, "duration_hours": 30.0 + ROW % 50, "event": (ROW % 3 == 0) * 1})
SETTINGS = {"max_horizon_hours": 240}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


def write(folder, **tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return folder


def values(**columns):
    return pd.DataFrame({"stay_id": ROW, **columns})


def faults(raw, home, **settings):
    with pytest.raises(SurvhouseError) as error:
        build("custom", raw, SETTINGS | settings, home=home)
    return str(error.value).splitlines()


def test_children_and_the_old_are_kept_as_they_are(home, tmp_path):
    stays = STAYS[:5].assign(
        age=[0, 3, None, 104, 40], weight=[0.6, 14, 9, 50, 7], height=[31, 95, 70, 150, 17]
    )
    build("custom", write(tmp_path, stays=stays), SETTINGS, home=home)
    table = "pivot statics on feature in (age, height, weight) using max(value) group by stay_id"
    assert [row[1:] for row in sorted(rows("custom", home, table))] == [
        (0, 31, 0.6),
        (3, 95, 14),
        (None, 70, 9),
        (104, 150, 50),
        (40, None, None),  # no adult is so small
    ]
    build("custom", tmp_path, SETTINGS | {"min_age": 18, "age_cap": 90}, home=home)
    assert rows("custom", home, "select age from cohort order by 1") == [(40,), (90,)]


def test_large_losses_stop_the_build_until_they_are_accepted(home, tmp_path):
    stays = STAYS.assign(
        duration_hours=STAYS.duration_hours.where(STAYS.event == 1),
        platelets=np.where(ROW < 30, 100_000, 200) + ROW,
        sodium=np.where(ROW < 29, 1, 140),  # just under a quarter
        split=np.where(ROW < 60, "train", np.where(ROW < 69, "val", "test")),
    )
    units = ["Jane", *["drops"] * 19, *["mg/dL"] * 100]
    measurements = values(hours=25, feature="glucose", value=100, unit=units)
    raw = write(tmp_path, stays=stays, measurements=measurements, reports=values(hours=1, text="Clear")[:60])
    settings = {"split_by": "files", "radiology": True, "max_age": 80}
    expected = {
        "durations": "80 of the 80 stays that are censored have no usable duration",
        "max_age": "An age limit is set, but no stay has an age",
        "measurements": "No measurement is usable",
        "reports": "None of the 17 patients in the test split has a report, while 20 of 20",  # val has only 3
        "glucose": "glucose loses 20 of its 120 values to a unit that is not known (drops).",
        "platelets": "platelets loses 30 of its 120 values to its range",
    }
    for fault, (name, start) in zip(faults(raw, home, **settings), expected.items(), strict=True):
        assert fault.startswith(start)
        assert fault.endswith(f"add {name} to the setting accepted_losses.")

    build("custom", raw, SETTINGS | settings | {"accepted_losses": list(expected)}, home=home)
    assert rows("custom", home, "select count(*) from cohort") == [(40,)]
    [fault] = faults(raw, home, **settings, accepted_losses=[*expected, "platelts"])
    assert 'names "platelts"' in fault


def test_swapped_times_and_features_that_match_nothing(home, tmp_path):
    stays = STAYS.assign(duration_hours=STAYS.duration_hours * np.where(ROW < 30, -1, 1), x=ROW % 7)
    durations, features = faults(write(tmp_path, stays=stays), home, features="lactate")
    assert durations.startswith("30 of 120 stays have a duration that is missing, negative")
    assert features.startswith("Setting features names no concept of which the cohort has a value")


def test_check_says_what_a_build_would_leave_out(tmp_path):
    stays = STAYS[:8].assign(
        duration_hours=[-5, 1e9, None, 3, 50, 60, 70, 80],
        event=[1, 1, 1, 1, None, 0, 1, 0],
        sodium=[140] * 6 + [1, 2],
    )
    raw, home = write(tmp_path, stays=stays), tmp_path / "home"
    settings = ["--set", "max_horizon_hours=240", "--set", "landmark_hours=4"]
    result = command("survhouse", "check", "custom", "--raw", raw, *settings, home=home)
    printed = " ".join(result.stdout.split())
    assert printed.endswith(
        "At 4 h, 4 of 8 stays are in the cohort. "
        "Excluded: missing_start_or_end 1, negative_duration 1, absurd_duration 1, left_before_landmark 1. "
        "Kept, with anomalies: no_event_recorded 1. "
        "Features that lost values: 1; see the table dropped_values. Most were of: sodium: out_of_range 2 "
        "Ready to build."
    ), result.stderr
    assert not home.exists()


def test_the_summary_stays_short_and_puts_late_results_last():
    attrition = [
        {"landmark_hours": hours, "step": 0, "reason": "all_stays", "excluded": 0, "remaining": 9}
        for hours in range(100)
    ]
    dropped = [
        {"feature": f"f{n}", "reason": "known_after_landmark", "n_values": 1000 + n} for n in range(50)
    ]
    dropped += [{"feature": "bad", "reason": "out_of_range", "n_values": n} for n in (3, 2)]
    lines = losses(attrition, [], dropped)
    assert len(lines) == 8
    assert lines[3:5] == ["  bad: out_of_range 3", "  f49: known_after_landmark 1,049"]
