"""The true risks agree with the hazards, and with the outcomes as the files state them."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from survhouse import synth
from survhouse.synthetic import eicu, mcmed, mimiciv, mimiciv_events, mimiciv_treatments
from survhouse.synthetic.hazards import Cause, Hazards
from survhouse.synthetic.patients import simulate

# Each gives the stays at risk at the landmark: id, hours to the event, and its code.
OUTCOMES = {
    "mimiciv": """
        select stay_id, epoch(coalesce(deathtime, dischtime) - intime) / 3600 as hours,
            2 - hospital_expire_flag
        from 'icu/icustays.csv.gz' join 'hosp/admissions.csv.gz' using (hadm_id)
        where los >= 1 and hours > 24""",
    "eicu": """
        select patientunitstayid, hospitaldischargeoffset / 60 as hours,
            if('Expired' in (hospitaldischargestatus, unitdischargestatus), 1, 2)
        from 'patient.csv.gz' where unitdischargeoffset >= 1440 and hours > 24""",
    "mcmed": """
        select CSN, (epoch(Dispo_time) - epoch(Arrival_time)) / 3600 as hours,
            list_position(['Discharge', 'Inpatient', 'ICU', 'Observation'], ED_dispo)
        from 'visits.csv' where hours > 3""",
}
# Outcomes are drawn before any of these, so leaving them out changes none and lets the test be large.
LARGE_TABLES = {
    mimiciv_events: ["lab_events"],
    mimiciv_treatments: ["tables"],
    mimiciv: ["_radiology", "_diagnoses"],
    eicu: ["_labs", "_periodic", "_aperiodic"],
    mcmed: ["_labs", "_numerics"],
}


def test_constant_hazards_give_the_textbook_incidence():
    hazards = Hazards((Cause(0.1, 0, 1, 0.01), Cause(0.3, 0, 0, 0.01)), 2, 10, 1)
    cif = hazards.incidence(np.array([[0, np.log(2)]]), np.zeros(1))[0]
    any_event = 1 - np.exp(-0.5 * np.arange(9))
    np.testing.assert_allclose(cif, [0.4 * any_event, 0.6 * any_event], atol=1e-6)


def test_drawn_events_follow_the_incidence_of_a_later_stay():
    hazards = Hazards((Cause(0.02, 1, 0, 1), Cause(0.1, -0.3, 0, 8)), 2, 10, 2)
    scores = np.tile([1.0, 0], (60_000, 1))
    minutes, cause = hazards.draw(np.random.default_rng(0), scores)
    hours = minutes / 60 - 4
    seen = [[np.mean(((hours <= t) & (cause == k))[hours > 2]) for t in hazards.times] for k in (1, 2)]
    np.testing.assert_allclose(seen, hazards.incidence(scores[:1], np.array([4.0]))[0], atol=0.008)


@pytest.mark.parametrize(
    ("dataset", "outcome", "shares"),
    [
        ("mimiciv", "death_or_discharge", [0.07, 0.93]),
        ("eicu", "death_or_discharge", [0.07, 0.93]),
        ("mcmed", "disposition", [0.56, 0.32, 0.01, 0.11]),
    ],
)
def test_true_risks_are_calibrated_and_informative(dataset, outcome, shares, tmp_path, monkeypatch):
    for module, names in LARGE_TABLES.items():
        for name in names:
            monkeypatch.setattr(module, name, lambda *_: pa.array([], pa.string()))
    monkeypatch.setattr(mimiciv_events, "chart_events", lambda *_: (pa.array([], pa.string()), None))
    monkeypatch.chdir(synth(dataset, tmp_path, stays=8000, seed=1))
    ids, hours, cause = duckdb.sql(OUTCOMES[dataset]).fetchnumpy().values()
    truth = np.load(f"true_risks/{outcome}.npz")
    row = {stay: index for index, stay in enumerate(truth["stay_ids"])}
    cif, times = truth["cif"][[row[str(stay)] for stay in ids]], truth["times"]

    np.testing.assert_allclose(np.bincount(cause)[1:] / len(cause), shares, atol=0.025)
    for k in range(len(shares)):
        for j in (4, 12, len(times) - 1):
            risk, happened = cif[:, k, j], (cause == k + 1) & (hours <= times[j])
            for group in [slice(None), *np.array_split(np.argsort(risk), 4)]:
                sd = np.sqrt(np.sum(risk[group] * (1 - risk[group])))
                assert abs(happened[group].sum() - risk[group].sum()) < 4 * sd + 1
    happened = (cause == 1) & (hours <= times[-1])
    assert np.mean((happened - cif[:, 0, -1]) ** 2) < 0.9 * happened.var()


@pytest.mark.parametrize(
    ("layout", "real_shares"),
    [(mimiciv, [0.09, 0.91]), (eicu, [0.09, 0.91]), (mcmed, [0.593, 0.383, 0.023])],
)
def test_outcomes_have_their_real_rates(layout, real_shares):
    cause = simulate(np.random.default_rng(0), layout.POPULATION, 8000).cause
    cause[cause == 4] = 2  # ward and observation are published as one figure
    np.testing.assert_allclose(np.bincount(cause)[1:] / len(cause), real_shares, atol=0.015)


def test_death_is_the_first_cause_of_death_or_discharge(tmp_path):
    folder = synth("eicu", tmp_path, stays=20) / "true_risks"
    death, both = np.load(folder / "death.npz"), np.load(folder / "death_or_discharge.npz")
    assert death["cif"].shape == (20, 1, 37)
    assert (death["times"][0], death["times"][-1]) == (24, 240)
    np.testing.assert_array_equal(death["cif"], both["cif"][:, :1])
