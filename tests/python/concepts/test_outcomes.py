"""Outcomes that are predicates, and those whose clock starts at an exit, against pandas on the raw files."""

import numpy as np
import pandas as pd
import pytest

import survhouse
from handmade import rows
from survhouse import SurvhouseError

HOUR = pd.Timedelta(hours=1)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("outcomes") / "home"


def first_hour_above(values, end, limit):
    """`values` has the hours `measured` and `known`, and a `value`. The latest that is known counts."""
    values = values[(values.measured >= -168) & (values.known < end)].sort_values(["measured", "value"])
    for hour in np.unique(np.floor(values.known).clip(lower=-1)) + 1:
        if values[values.known < hour].value.iloc[-1] > limit:
            return min(hour, end)


def assert_events(dataset, home, values, ends, limit, landmark):
    firsts = {stay: first_hour_above(its, ends[stay], limit) for stay, its in values.groupby("stay_id")}
    firsts = {str(stay): hour for stay, hour in firsts.items() if hour is not None}
    labels = rows(dataset, home, "select stay_id::text, duration_hours, event from labels")
    horizon = max(duration for _, duration, _ in labels)
    expected = {stay: firsts[stay] for stay, _, _ in labels if firsts.get(stay, np.inf) <= horizon}
    assert {stay: duration for stay, duration, event in labels if event == 1} == pytest.approx(expected)
    assert len(expected) >= 3
    assert min(expected.values()) > landmark
    early = rows(dataset, home, "select stay_id::text from exclusions where reason = 'outcome_by_landmark'")
    assert any(firsts.get(stay, np.inf) <= landmark for (stay,) in early)


def build_criterion(dataset, raw, home, criterion, landmark):
    settings = {"outcome": "criterion", "criterion": criterion, "landmark_hours": landmark}
    survhouse.build(dataset, raw, settings, home=home)
    causes = rows(dataset, home, "select cause from causes order by event")
    assert causes == [(criterion,), ("death in the unit",), ("left the unit alive",)]


@pytest.fixture(scope="module")
def mimic(real_data):
    def read(name, *times):
        return pd.read_csv(real_data / "mimic-iv-demo-more" / f"{name}.csv.gz", parse_dates=list(times))

    return read


@pytest.mark.parametrize(
    ("dataset", "folder"), [("mimiciv", "mimic-iv-demo-more"), ("meds", "mimic-iv-demo-meds")]
)
def test_a_criterion_on_mimic(real_data, mimic, home, dataset, folder):
    build_criterion(dataset, real_data / folder, home, "creatinine > 1.5", 4)
    stays = mimic("icu/icustays", "intime", "outtime")
    labs = mimic("hosp/labevents", "charttime", "storetime").query("itemid == 50912 and valuenum > 0")
    labs = labs.merge(stays, on="subject_id").assign(value=lambda labs: labs.valuenum)
    labs["measured"] = (labs.charttime - labs.intime) / HOUR
    stored = (labs.storetime - labs.intime) / HOUR
    labs["known"] = np.fmax(labs.measured, stored) if dataset == "mimiciv" else labs.measured
    assert_events(
        dataset, home, labs, ((stays.outtime - stays.intime) / HOUR).set_axis(stays.stay_id), 1.5, 4
    )


def test_a_criterion_on_eicus_monitors(real_data, home):
    raw = real_data / "eicu-demo"
    build_criterion("eicu", raw, home, "sbp > 190", 24)
    cuffs = pd.read_csv(raw / "vitalAperiodic.csv.gz").query("20 <= noninvasivesystolic <= 350")
    hours = cuffs.observationoffset / 60
    values = pd.DataFrame(
        {
            "stay_id": cuffs.patientunitstayid,
            "measured": hours,
            "known": hours,
            "value": cuffs.noninvasivesystolic,
        }
    )
    values = values[values.groupby("stay_id").value.transform("max") > 190]
    ends = pd.read_csv(raw / "patient.csv.gz", index_col="patientunitstayid").unitdischargeoffset / 60
    assert_events("eicu", home, values, ends, 190, 24)


def test_a_criterion_on_synthetic_mcmed(home, tmp_path):
    raw = survhouse.synth("mcmed", tmp_path, stays=200)
    build_criterion("mcmed", raw, home, "heart_rate > 95", 1)
    visits = pd.read_csv(raw / "visits.csv", index_col="CSN")
    pulses = pd.read_csv(raw / "numerics.csv").query("Measure == 'HR' and 10 <= Value <= 300")

    def since_arrival(times, stays):
        times, starts = (
            np.array(each.str.rstrip("Z").fillna("NaT"), "M8[s]")
            for each in (times, visits.Arrival_time[stays])
        )
        return (times - starts) / np.timedelta64(1, "h")

    hours = since_arrival(pulses.Time, pulses.CSN)
    values = pd.DataFrame({"stay_id": pulses.CSN, "measured": hours, "known": hours, "value": pulses.Value})
    ends = pd.Series(since_arrival(visits.Departure_time, visits.index), visits.index).fillna(visits.ED_LOS)
    assert_events("mcmed", home, values, ends, 95, 1)


def test_extubation_is_the_next_one_after_each_landmark(real_data, home):
    settings = {"outcome": "extubation", "landmark_hours": [6, 48, 120], "max_horizon_hours": 1000}
    survhouse.build("mimiciv", real_data / "mimic-iv-demo-more", settings, home=home)
    state = survhouse.sql("mimiciv", "from state", home=home).to_pandas().set_index("stay_id")
    labels = rows("mimiciv", home, "select stay_id, landmark_hours, duration_hours, event from labels")
    again = 0
    for stay, landmark, duration, event in labels:
        hours = state.loc[stay].set_index("hour").sort_index()
        assert hours.ventilated[landmark] == 1
        off = hours.index[(hours.off_ventilator == 1) & (hours.tracheostomy == 0)]
        assert event == 1 or not any((off > landmark) & (off <= duration))
        assert event != 1 or np.ceil(duration) == off[off > landmark][0]
        again += any(off < landmark)
    assert len(labels) > again > 0


def test_readmission_counts_from_the_discharge(real_data, mimic, home, tmp_path):
    raw = real_data / "mimic-iv-demo-more"
    tensors = survhouse.run("mimiciv", raw, tmp_path, {"outcome": "readmission"}, home=home)
    assert (tensors.horizon, tensors.train.x.shape[1]) == (720, 6)
    admissions = mimic("hosp/admissions", "admittime", "dischtime")
    stays = (
        mimic("icu/icustays", "intime").merge(admissions, on=["subject_id", "hadm_id"]).set_index("stay_id")
    )
    labels = rows("mimiciv", home, "select stay_id, duration_hours, event from labels")
    assert not stays.hospital_expire_flag[[stay for stay, _, _ in labels]].any()
    readmitted = [(stays.loc[stay], duration) for stay, duration, event in labels if event == 1]
    assert len(readmitted) > 5
    for stay, duration in readmitted:
        gaps = (admissions.admittime[admissions.subject_id == stay.subject_id] - stay.dischtime) / HOUR
        assert np.isclose(gaps, duration).any()

    # The last day's sodium, most of it from the ward, as it was known at the whole hour before the discharge.
    labs = mimic("hosp/labevents", "charttime", "storetime").query(
        "itemid in (50983, 50824) and valuenum > 0"
    )
    labs = labs.merge(stays.loc[[stay for stay, _, _ in labels]].reset_index(), on="subject_id")
    cut = np.floor((labs.dischtime - labs.intime) / HOUR)
    hour = np.floor((labs.charttime - labs.intime) / HOUR)
    known = (labs[["charttime", "storetime"]].max(axis=1) - labs.intime) / HOUR
    labs = labs.assign(hour=hour - cut)[(hour >= 0) & (hour >= cut - 24) & (known < cut)]
    found = rows("mimiciv", home, "select stay_id, hour, value from hourly where feature = 'sodium'")
    expected = labs.groupby(["stay_id", "hour"]).valuenum.mean().to_dict()
    assert {(stay, hour): value for stay, hour, value in found} == pytest.approx(expected)
    assert len(expected) > 50


def test_what_a_data_set_cannot_supply_is_refused_by_name(real_data, home):
    with pytest.raises(SurvhouseError, match="The outcome sepsis names sepsis3, but these files"):
        survhouse.build("eicu", real_data / "eicu-demo-more", {"outcome": "sepsis"}, home=home)
    with pytest.raises(SurvhouseError, match=r"No inputevents.*needs it for"):
        survhouse.check("mimiciv", real_data / "mimic-iv-demo", {"cohort_filter": "max_vasopressor > 0"})
