"""MIMIC-IV's layout, with the radiology reports of MIMIC-IV-Note."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from survhouse.synthetic import history, mimiciv_events, mimiciv_treatments
from survhouse.synthetic.hazards import Cause, Hazards
from survhouse.synthetic.measurements import Chunk
from survhouse.synthetic.patients import DAY, HOUR, Population, Stays, expand, firsts
from survhouse.synthetic.text import either, join, pick, text

STAYS_PER_CHUNK = 200
OUTCOMES = {"death": 1, "death_or_discharge": 2}
POPULATION = Population(
    hazards=Hazards((Cause(0.62e-4, 1.8, 1.3, 1), Cause(0.0076, -0.55, -0.4, 96)), 24, 240, 6),
    emergency=False,
    years=(2110, 2208),
    mean_age=64,
    admissions_per_person=1.35,
    second_stay_share=0.125,
    unit_share=0.39,
    monitored_share=0.998,
    history_share=0.45,
    report_share=0.6,
    panels={
        "chemistry": (0.98, 18),
        "count": (0.98, 22),
        "differential": (0.5, 72),
        "minerals": (0.92, 18),
        "liver": (0.55, 36),
        "coagulation": (0.85, 30),
        "gas": (0.45, 24),
        "lactate": (0.55, 40),
        "troponin": (0.25, 72),
        "crp": (0.05, 200),
        "other": (0.9, 22),
    },
)
HEADERS = {
    "hosp/patients.csv.gz": "subject_id,gender,anchor_age,anchor_year,anchor_year_group,dod",
    "hosp/admissions.csv.gz": (
        "subject_id,hadm_id,admittime,dischtime,deathtime,admission_type,admit_provider_id,admission_location,"
        "discharge_location,insurance,language,marital_status,race,edregtime,edouttime,hospital_expire_flag"
    ),
    "hosp/diagnoses_icd.csv.gz": "subject_id,hadm_id,seq_num,icd_code,icd_version",
    "hosp/labevents.csv.gz": (
        "labevent_id,subject_id,hadm_id,specimen_id,itemid,order_provider_id,charttime,storetime,value,valuenum,"
        "valueuom,ref_range_lower,ref_range_upper,flag,priority,comments"
    ),
    "hosp/d_labitems.csv.gz": "itemid,label,fluid,category",
    "icu/icustays.csv.gz": "subject_id,hadm_id,stay_id,first_careunit,last_careunit,intime,outtime,los",
    "icu/chartevents.csv.gz": (
        "subject_id,hadm_id,stay_id,caregiver_id,charttime,storetime,itemid,value,valuenum,valueuom,warning"
    ),
    "icu/d_items.csv.gz": (
        "itemid,label,abbreviation,linksto,category,unitname,param_type,lownormalvalue,highnormalvalue"
    ),
    "note/radiology.csv.gz": "note_id,subject_id,hadm_id,note_type,note_seq,charttime,storetime,text",
    **mimiciv_treatments.HEADERS,
}
_PEOPLE_PER_STAY, _VISITS_PER_STAY = 5, 10  # room kept for ids


def _scattered(number: np.ndarray) -> np.ndarray:
    """A one-to-one shuffle of the numbers below ten million."""
    return number * 7_368_787 % 10_000_000


def stay_ids(chunk: Chunk) -> np.ndarray:
    return 30_000_000 + _scattered(chunk.first + np.arange(len(chunk.stays)))


def _hadm_ids(chunk: Chunk, admission: np.ndarray) -> pa.Array:
    return text(20_000_000 + _scattered(chunk.first * _VISITS_PER_STAY + admission))


def tables(chunk: Chunk) -> Iterator[tuple[str, pa.Array]]:
    n = len(chunk.stays)
    hospital = replace(chunk, stays=chunk.stays + _other_visits(chunk))
    visits = hospital.stays
    subject = text(10_000_000 + chunk.first * _PEOPLE_PER_STAY + visits.person)
    hadm = _hadm_ids(chunk, visits.admission)
    keys = join(subject, either(visits.admission >= 0, hadm))
    stay_keys = join(keys[:n], stay_ids(chunk))
    admissions = ((visits.admission >= 0) & (visits.elapsed == 0)).nonzero()[0]
    admitted = replace(chunk, stays=visits[admissions])

    patients, deaths = _patients(hospital, subject)
    yield "hosp/patients.csv.gz", patients
    yield "hosp/admissions.csv.gz", _admissions(admitted, keys.take(admissions))
    yield "hosp/diagnoses_icd.csv.gz", _diagnoses(admitted, keys.take(admissions))
    yield "hosp/labevents.csv.gz", mimiciv_events.lab_events(hospital, subject, keys)
    yield "icu/icustays.csv.gz", _icu_stays(chunk, stay_keys)
    charted, intubated = mimiciv_events.chart_events(chunk, stay_keys)
    yield "icu/chartevents.csv.gz", charted
    yield "note/radiology.csv.gz", _radiology(hospital, subject, keys)
    yield from mimiciv_treatments.tables(chunk.apart(), intubated, keys[:n], stay_keys)
    yield (
        "hosp/admissions.csv.gz",
        _readmissions(chunk.apart(), subject[:n], deaths, visits.admission.max() + 1),
    )
    if chunk.first == 0:
        yield "hosp/d_labitems.csv.gz", mimiciv_events.lab_dictionary()
        yield "icu/d_items.csv.gz", mimiciv_events.chart_dictionary()
        yield "icu/d_items.csv.gz", mimiciv_treatments.dictionary()


def _other_visits(chunk: Chunk) -> Stays:
    """Ward admissions and clinic visits (admission -1): before a first ICU stay, or of people with none."""
    rng, stays, n = chunk.rng, chunk.stays, len(chunk.stays)
    in_icu = np.unique(firsts(stays.person))
    outside = int(3.17 * n)  # each borrows an ICU patient's traits, with milder values
    template = np.concatenate([in_icu, rng.integers(n, size=outside)])
    person = np.concatenate([stays.person[in_icu], len(in_icu) + np.arange(outside)])
    earlier = np.concatenate([stays.has_history[in_icu], chunk.chance(0.5, outside)])
    ward_counts = earlier * rng.geometric(1 / 2.6, len(person)).clip(max=8)
    clinic_counts = rng.geometric(1 / 2.5, len(person)).clip(max=8)

    owner, place = expand(ward_counts + clinic_counts)
    count, ward = len(owner), place < ward_counts[owner]
    visits = stays[template[owner]]
    length = np.where(
        ward, rng.lognormal(np.log(2.4 * DAY), 0.8, count).clip(HOUR, 20 * DAY), 12 * HOUR
    ).astype(int)
    return replace(
        visits,
        person=person[owner],
        admission=np.where(ward, n + ward.cumsum() - 1, -1),
        start=visits.start - (place + 1) * 60 * DAY - rng.integers(20 * DAY, size=count),
        elapsed=np.zeros(count, int),
        levels=visits.levels * np.float32(0.7),
        imaged=chunk.chance(0.5, count),
        finding=np.zeros(count, bool),
        died=np.zeros(count, bool),
        event=length,
        labs_end=length,
    )


def _patients(chunk: Chunk, subject: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The rows, and each person's day of death if it is known."""
    visits = chunk.stays
    _, first = np.unique(visits.person, return_index=True)  # for ICU patients, the first ICU stay
    people, n = visits[first], len(first)
    last_seen = np.zeros(n, "datetime64[m]")
    np.maximum.at(last_seen.view(int), visits.person, (visits.start + visits.event).view(int))
    died = np.bincount(visits.person, visits.died) > 0
    death = last_seen + ~died * chunk.rng.integers(2 * DAY, 365 * DAY, n)
    years_before = chunk.rng.integers(3, size=n) * (people.age > 21) * (people.age < 90)
    groups = {
        f"{year} - {year + 2}": weight
        for year, weight in zip(range(2008, 2021, 3), (6, 4, 4, 3, 2), strict=True)
    }
    rows = join(
        subject.take(first),
        either(people.female, "F", "M"),
        np.where(people.age > 89, 91, people.age - years_before),
        people.start.astype("datetime64[Y]").astype(int) + 1970 - years_before,
        pick(chunk.rng, dict(groups), n),
    )
    day = np.where(died | chunk.chance(0.08, n), death.astype("datetime64[D]"), np.datetime64("NaT", "D"))
    return join(rows, day), day


def _readmissions(chunk: Chunk, subject: pa.Array, deaths: np.ndarray, first_number: int) -> pa.Array:
    """Returns to a ward, commoner in the chronically ill. Each follows its person's last ICU stay."""
    stays, n = chunk.stays, len(chunk.stays)
    start = stays.start + stays.event + DAY + chunk.rng.exponential(20 * DAY, n).astype(int)
    length = chunk.rng.integers(DAY, 6 * DAY, n)
    is_last = np.diff(stays.person, append=-1) != 0
    returns = is_last & chunk.chance(0.22 * np.exp(0.5 * stays.scores[:, 1]), n)
    rows = (returns & ~(deaths[stays.person] < start + length)).nonzero()[0]
    hadm = _hadm_ids(chunk, first_number + np.arange(len(rows)))
    returned = replace(chunk, stays=replace(stays, start=start, event=length)[rows])
    return _admissions(returned, join(subject.take(rows), hadm), longest_wait=0)


def _admissions(chunk: Chunk, keys: pa.Array, longest_wait: int = 10 * DAY) -> pa.Array:
    rng, visits, n = chunk.rng, chunk.stays, len(chunk.stays)
    admitted = visits.start - rng.lognormal(4.5, 1.8, n).clip(max=longest_wait).astype(int)
    ended = visits.start + visits.event
    # Discharge can be recorded hours after a death or just before it; a few deaths have only the flag.
    timed_death = visits.died & ~chunk.chance(0.02, n)
    discharged = ended + (timed_death & chunk.chance(0.25, n)) * rng.integers(-60, 300, n)
    _, first, person = np.unique(visits.person, return_index=True, return_inverse=True)
    kind = {"EW EMER.": 40, "OBSERVATION ADMIT": 16, "URGENT": 15, "SURGICAL SAME DAY ADMISSION": 9}
    kind |= {"EU OBSERVATION": 10, "DIRECT EMER.": 4, "ELECTIVE": 3}
    origin = {
        "EMERGENCY ROOM": 45,
        "PHYSICIAN REFERRAL": 28,
        "TRANSFER FROM HOSPITAL": 18,
        "CLINIC REFERRAL": 3,
    }
    destination = {"HOME": 36, "HOME HEALTH CARE": 20, "SKILLED NURSING FACILITY": 12, "REHAB": 4, "": 20}
    race = {
        "WHITE": 64,
        "BLACK/AFRICAN AMERICAN": 14,
        "UNKNOWN": 8,
        "HISPANIC OR LATINO": 5,
        "ASIAN": 4,
        "OTHER": 4,
    }
    traits = [
        {"Medicare": 45, "Other": 45, "Medicaid": 10},
        {"ENGLISH": 9, "?": 1},
        {"MARRIED": 43, "SINGLE": 35, "WIDOWED": 11, "DIVORCED": 7, "": 4},
        race,
    ]
    return join(
        keys,
        admitted,
        discharged,
        either(timed_death, ended),
        pick(rng, kind, n),
        join("P", rng.integers(10_000, 12_000, n), separator=""),
        pick(rng, origin, n),
        either(visits.died, "DIED", pick(rng, destination, n)),
        join(*(pick(rng, weights, len(first)) for weights in traits)).take(person),
        either(chunk.chance(0.68, n), join(admitted - rng.integers(60, 500, n), admitted + 80), ","),
        visits.died.astype(int),
    )


def _diagnoses(chunk: Chunk, keys: pa.Array) -> pa.Array:
    found = history.diagnoses(chunk, chunk.stays.conditions, 11.3)
    position = np.arange(len(found.owner)) - firsts(found.owner) + 1
    return join(keys.take(found.owner), position, found.codes, 9 + found.icd10)


def _icu_stays(chunk: Chunk, keys: pa.Array) -> pa.Array:
    rng, stays, n = chunk.rng, chunk.stays, len(chunk.stays)
    entered = stays.start.astype("datetime64[s]") - rng.integers(60, size=n) * chunk.chance(0.5, n)
    # The bed is often released hours after the death or discharge.
    lag = (stays.unit_exit == stays.event) * chunk.chance(0.7, n) * rng.integers(4 * 3600, size=n)
    left = entered + stays.unit_exit * 60 + lag
    units = {
        "Medical Intensive Care Unit (MICU)": 22,
        "Medical/Surgical Intensive Care Unit (MICU/SICU)": 17,
        "Cardiac Vascular Intensive Care Unit (CVICU)": 16,
        "Surgical Intensive Care Unit (SICU)": 14,
        "Coronary Care Unit (CCU)": 11,
        "Trauma SICU (TSICU)": 11,
        "Neuro Intermediate": 6,
        "Neuro Stepdown": 0.5,
    }
    unit = pick(rng, units, n)
    ending = join(left, (left - entered).astype(int) / 86400)
    return join(keys, unit, unit, entered, either(chunk.chance(0.001, n), ",", ending))


def _radiology(chunk: Chunk, subject: pa.Array, keys: pa.Array) -> pa.Array:
    rng = chunk.rng
    (visit, minute), delay, impression = history.reports(chunk, mean_later=1.05)
    count, charted = len(visit), chunk.stays.start[visit] + minute
    order = np.argsort(chunk.stays.person[visit], kind="stable")
    sequence = np.empty(count, int)
    sequence[order] = np.arange(count) - firsts(chunk.stays.person[visit][order]) + 1
    kind = pick(rng, {"RR": 99, "AR": 1}, count)
    report = join(
        '"EXAMINATION:  Chest radiograph\n\nINDICATION:  ___ year old, synthetic patient\n\nFINDINGS: ',
        history.remarks(rng, count, 18),
        "\nIMPRESSION: \n",
        impression,
        '"',
        separator="\n",
    )
    return join(
        join(subject.take(visit), kind, sequence, separator="-"),
        keys.take(visit),
        kind,
        sequence,
        charted,
        either(chunk.chance(0.002, count), "", charted + delay),
        report,
    ).take(order)
