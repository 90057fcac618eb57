"""MC-MED's layout."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from survhouse.synthetic import history
from survhouse.synthetic.hazards import Cause, Hazards
from survhouse.synthetic.measurements import Chunk, Instants, catalogue, every
from survhouse.synthetic.patients import CONDITIONS, HOUR, Population, firsts
from survhouse.synthetic.physiology import INDEX, PANEL, UNIT, reference_ranges, source_codes
from survhouse.synthetic.text import either, join, pick, text, words
from survhouse.synthetic.treatments import treat

STAYS_PER_CHUNK = 1000
OUTCOMES = {"disposition": 4}
_HOME, _WARD, _ICU, _OBSERVATION = (
    Cause(0.228, -0.75, -0.8, 4),
    Cause(0.138, 0.5, 0.65, 5),
    Cause(0.0021, 1.7, 0.4, 2),
    Cause(0.056, -0.2, 0.55, 5),
)
POPULATION = Population(
    hazards=Hazards((_HOME, _WARD, _ICU, _OBSERVATION), 3, 24, 0.5),
    emergency=True,
    years=(2200, 2300),
    mean_age=53,
    admissions_per_person=1.68,
    second_stay_share=0,
    unit_share=0,
    monitored_share=0.86,
    history_share=0.65,
    report_share=0.38,
    panels={
        "chemistry": (0.78, 12),
        "count": (0.8, 12),
        "differential": (0.72, 24),
        "minerals": (0.2, 24),
        "liver": (0.7, 24),
        "coagulation": (0.27, 24),
        "gas": (0.15, 6),
        "lactate": (0.3, 4),
        "troponin": (0.3, 3),
        "crp": (0.06, 24),
        "other": (0.75, 24),
    },
)
_SPLITS = ("train", "val", "test")
HEADERS = {
    "visits.csv": (
        "MRN,CSN,Visit_no,Visits,Age,Gender,Race,Ethnicity,Means_of_arrival,Triage_Temp,Triage_HR,Triage_RR,"
        "Triage_SpO2,Triage_SBP,Triage_DBP,Triage_acuity,CC,ED_dispo,Hours_to_next_visit,Dispo_class_next_visit,"
        "ED_LOS,Hosp_LOS,DC_dispo,Payor_class,Admit_service,Dx_ICD9,Dx_ICD10,Dx_name,Arrival_time,Roomed_time,"
        "Dispo_time,Admit_time,Departure_time"
    ),
    "numerics.csv": "CSN,Source,Measure,Value,Time",
    "labs.csv": (
        "CSN,Order_time,Result_time,Display_name,Abnormal,Component_name,Component_result,Component_value,"
        "Component_units,Component_abnormal,Component_nml_low,Component_nml_high"
    ),
    "pmh.csv": "MRN,Noted_date,CodeType,Code,Desc10,CCS,DescCCS",
    "rads.csv": "CSN,Order_time,Result_time,Study,Impression",
    "orders.csv": "CSN,Order_time,Order_type,Procedure_name,Procedure_ID,First_admin_time,Result_time",
    **{f"split_{kind}_{split}.csv": "" for kind in ("random", "chrono") for split in _SPLITS},
}


def stay_ids(chunk: Chunk) -> np.ndarray:
    return 98_000_000 + (chunk.first + np.arange(len(chunk.stays))) * 738_677 % 2_000_000


def tables(chunk: Chunk) -> Iterator[tuple[str, pa.Array]]:
    stays, n = chunk.stays, len(chunk.stays)
    csn, mrn = text(stay_ids(chunk)), text(90_000_000 + chunk.first + stays.person)
    roomed = np.minimum(chunk.rng.integers(1, 45, n), stays.event)
    yield "visits.csv", _visits(chunk, mrn, csn, roomed)
    yield "numerics.csv", _numerics(chunk, csn, roomed)
    yield "labs.csv", _labs(chunk, csn)
    yield "pmh.csv", _past_history(chunk, mrn)
    yield "rads.csv", _radiology(chunk, csn)
    yield "orders.csv", _orders(chunk.apart(), csn)
    for kind, omitted in (("random", 0), ("chrono", 0.1)):
        part = chunk.rng.choice(3, n, p=[0.8, 0.1, 0.1])[firsts(stays.person)]
        listed = ~chunk.chance(omitted, n)
        for index, split in enumerate(_SPLITS):
            yield f"split_{kind}_{split}.csv", csn.filter(listed & (part == index))


def _stamps(times: np.ndarray) -> pa.Array:
    return pc.binary_replace_slice(pc.binary_replace_slice(text(times), 10, 11, "T"), 19, 19, "Z")


def _visits(chunk: Chunk, mrn: pa.Array, csn: pa.Array, roomed: np.ndarray) -> pa.Array:
    rng, stays, n = chunk.rng, chunk.stays, len(chunk.stays)
    row, person = np.arange(n), firsts(stays.person)
    visits = np.bincount(stays.person)[stays.person]
    returns, following = row - person + 1 < visits, np.minimum(row + 1, n - 1)
    admitted = stays.cause > 1
    died = ~returns & chunk.chance(np.array([5e-4, 0.025, 0.25, 0.003])[stays.cause - 1], n)
    disposition = words(["Discharge", "Inpatient", "ICU", "Observation"]).take(stays.cause - 1)
    departure = stays.start + stays.unit_exit

    names = ("temperature", "heart_rate", "resp_rate", "spo2", "sbp", "dbp")
    triage = chunk.measure(Instants(row, np.full(n, 90)), *names)  # the stay's level, half-way up its trend
    for values, missing in zip(triage, (0.06, 0.01, 0.01, 0.01, 0.01, 0.01), strict=True):
        values[chunk.chance(missing, n)] = np.nan
    acuity = np.digitize(-stays.severity + rng.normal(0, 0.7, n), [-2.3, -0.3, 2, 3.4])
    acuities = words(["1-Resuscitation", "2-Emergent", "3-Urgent", "4-Semi-Urgent", "5-Non-Urgent"])
    race = {"White": 40, "Other": 33, "Asian": 17, "Black or African American": 6.5, "": 0.5}
    race["Native Hawaiian or Other Pacific Islander"] = 2
    complaint = {"ABDOMINAL PAIN": 4, "CHEST PAIN": 3, "SHORTNESS OF BREATH": 3, "FEVER,COUGH": 2, "FALL": 2}
    diagnosis = pa.array(
        ['786.50,R07.9,"Chest pain, unspecified"', '"038.9,486","A41.9,J18.9",Sepsis', "780.2,R55,Syncope"]
    )
    return join(
        mrn,
        csn,
        row - person + 1,
        visits,
        np.minimum(stays.age, 90),
        either(chunk.chance(0.001, n)[person], "U", either(stays.female, "F", "M")),
        pick(rng, race, n).take(person),
        pick(rng, {"Non-Hispanic/Non-Latino": 72, "Hispanic/Latino": 27, "": 1}, n).take(person),
        either(
            stays.severity + rng.normal(size=n) > 0.6, "EMS", pick(rng, {"Self": 30, "Other/Unknown": 1}, n)
        ),
        *triage,
        either(chunk.chance(0.005, n), "", acuities.take(acuity)),
        pick(rng, complaint, n),
        disposition,
        either(returns, ((stays.start[following] - departure).astype(int) / HOUR).round(2)),
        either(returns, disposition.take(following)),
        (stays.unit_exit / HOUR).round(2),
        either(admitted, text(rng.lognormal(1.2, 0.8, n).clip(max=19).round(), 1)),
        either(
            died,
            "Expired",
            pick(rng, {"Home/Work (includes foster care)": 60, "Left Against Medical Advice": 1}, n),
        ),
        pick(rng, {"": 6, "Medicare": 2.5, "Medicaid": 1.5}, n),
        either(admitted, pick(rng, {"General Medicine": 6, "Cardiology": 2, "General Surgery": 2}, n)),
        diagnosis.take(rng.integers(len(diagnosis), size=n)),
        _stamps(stays.start),
        _stamps(stays.start + roomed),
        either(chunk.chance(0.003, n), "", _stamps(stays.start + stays.event)),
        either(admitted, _stamps(stays.start + (stays.event + stays.unit_exit) // 2)),
        either(chunk.chance(0.002, n), "", _stamps(departure)),
    )


def _numerics(chunk: Chunk, csn: pa.Array, roomed: np.ndarray) -> pa.Array:
    rng, stays = chunk.rng, chunk.stays
    instants = every(1, roomed, stays.unit_exit * stays.monitored)
    # Leads come on and off, so a visit has readings in only some of its minutes.
    instants = instants.at(
        chunk.chance(0.247, len(instants.stay)) | (instants.minute == roomed[instants.stay])
    )
    count = len(instants.stay)
    opening = np.diff(instants.stay, prepend=-1) > 0
    cuff, charted = chunk.chance(0.1, count) | opening, chunk.chance(0.03, count) | opening
    on_oxygen = (stays.severity > 0.5)[instants.stay]
    codes = source_codes("mcmed", "numerics")

    series: list[tuple[str, np.ndarray, np.ndarray]] = []
    for source, name, taken in (
        *(("Monitor", name, chunk.chance(0.93, count)) for name in ("heart_rate", "resp_rate", "spo2")),
        *(("Monitor", name, cuff) for name in ("sbp", "dbp", "map")),
        *(("Chart", name, charted) for name in ("heart_rate", "resp_rate", "spo2", "temperature")),
        ("Chart", "o2_flow", charted & on_oxygen),
    ):
        (value,) = chunk.measure(instants.at(taken), name)
        if name == "temperature":
            value = (value * 1.8 + 32).round(1)
        elif source == "Monitor" and taken is not cuff:  # a mean over the minute; zero is an artefact
            value = (value - rng.random(len(value))).round(12) * ~chunk.chance(0.002, len(value))
        series.append((f"{source},{codes[name][0]}", taken.nonzero()[0], value))
    for measure, share, typical in (
        ("Monitor,Perf", 0.8, 2),
        ("Monitor,1min_HRV", 0.7, 30),
        ("Monitor,5min_HRV", 0.7, 40),
    ):
        rows = chunk.chance(share, count).nonzero()[0]
        series.append((measure, rows, (typical * rng.lognormal(0, 0.6, len(rows))).round(12)))
    series.append(("Chart,Pain", charted.nonzero()[0], rng.integers(11, size=charted.sum()).astype(float)))

    measures, rows_by_measure, values = zip(*series, strict=True)
    rows = np.concatenate(rows_by_measure)
    order = np.argsort(rows, kind="stable")
    which = np.repeat(np.arange(len(series)), list(map(len, values)))[order]
    return join(
        csn.take(instants.stay[rows[order]]),
        pa.array(measures).take(which),
        pa.array(np.concatenate(values)[order]).cast(pa.string()),
        _stamps(stays.start[instants.stay] + instants.minute).take(rows[order]),
    )


def _labs(chunk: Chunk, csn: pa.Array) -> pa.Array:
    tests = catalogue(source_codes("mcmed", "labs"))
    labs = chunk.labs(tests, others_per_draw=26)
    draws, test, value = labs.draws, labs.test, labs.value
    resulted = chunk.stays.start[draws.stay] + draws.minute + labs.delay
    ordered = resulted - np.where(
        chunk.chance(0.05, len(resulted)), -10, labs.delay
    )  # some follow the result
    low, high = reference_ranges(tests.names)
    abnormal = (value < low[test]) | (value > high[test])
    worded = tests.of("Other test")[test] & (test % 3 == 0)
    shown = either(tests.of("troponin_i")[test] & (value < 0.02), "<0.02", value)
    shown = either(
        worded,
        pa.array(["Negative", "Not Detected", '"See note,\nsample hemolyzed"', ""]).take(test % 4),
        shown,
    )
    panels = [f"{PANEL[INDEX[name]].upper()} PANEL, BLOOD (SYNTHETIC)" for name in tests.names]
    flag = either(abnormal, "Abnormal", "Normal")
    return join(
        join(csn.take(draws.stay), _stamps(ordered), _stamps(resulted)).take(labs.draw),
        words(panels).take(test),
        flag,
        words([code.upper() for code in tests.codes]).take(test),
        shown,
        shown,
        words([UNIT[INDEX[name]] for name in tests.names]).take(test),
        flag,
        join(low, high).take(test),
    )


def _past_history(chunk: Chunk, mrn: pa.Array) -> pa.Array:
    first_visits = np.unique(firsts(chunk.stays.person))
    people = chunk.stays[first_visits]
    found = history.diagnoses(chunk, people.conditions, np.where(people.has_history, 15, 1.3))
    count = len(found.owner)
    # As in the real file, much is noted on the day of a visit or after it.
    past = people.has_history[found.owner] & ((found.diagnosis < CONDITIONS) | chunk.chance(0.58, count))
    later = chunk.rng.integers(1, 900, count) * chunk.chance(0.76, count)
    days = np.where(past, -chunk.rng.integers(1, 4000, count), later)
    noted = (people.start[found.owner].astype("datetime64[D]") + days).astype("datetime64[m]")
    rows = join(
        mrn.take(first_visits[found.owner]),
        _stamps(noted),
        either(found.icd10, "Dx10", "Dx9"),
        found.codes,
        either(found.icd10, history.DESCRIPTIONS.take(found.diagnosis), '""'),
        text(found.diagnosis % 259 + 1.0, 1),
        join("Invented group", found.diagnosis % 259 + 1, separator=" "),
    )
    return rows.take(np.lexsort([days, found.owner]))


def _radiology(chunk: Chunk, csn: pa.Array) -> pa.Array:
    (stay, minute), delay, impression = history.reports(chunk, mean_later=0.6)
    ordered = chunk.stays.start[stay] + minute
    quoted = join('"', impression, "\n2. ", history.remarks(chunk.rng, len(stay), 2), '"', separator="")
    study = pick(chunk.rng, history.STUDIES, len(stay))
    return join(csn.take(stay), _stamps(ordered), _stamps(ordered + delay), study, quoted)


def _orders(chunk: Chunk, csn: pa.Array) -> pa.Array:
    """The first dose of each pressor and antibiotic, and a local anaesthetic whose name holds a pressor's."""
    given, parts = treat(chunk), []
    for drugs, form in ((given.pressors, "IV INFUSION"), (given.antibiotics, "IVPB")):
        first = (np.diff(drugs.stay, prepend=-1) > 0).nonzero()[0]
        names = pa.array(np.char.upper(drugs.drug), pa.string()).take(first)
        parts.append((drugs.stay[first], drugs.start[first], join(names, form, separator=" ")))
    sutured = chunk.chance(0.05, len(csn)).nonzero()[0]
    local = pa.array(["LIDOCAINE-EPINEPHRINE 1 % INJECTION"] * len(sutured), pa.string())
    parts.append((sutured, np.full(len(sutured), 30), local))
    rows = []
    for stay, minute, name in parts:
        dosed = chunk.stays.start[stay] + minute
        ordered = dosed - chunk.rng.integers(40, size=len(stay))
        first_dose = either(chunk.chance(0.05, len(stay)), "", _stamps(dosed))
        rows.append(join(csn.take(stay), _stamps(ordered), "Medications", name, "", first_dose, ""))
    return pa.concat_arrays(rows)
