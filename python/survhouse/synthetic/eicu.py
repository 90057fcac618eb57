"""The eICU Collaborative Research Database's layout."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from survhouse.synthetic import eicu_charting, eicu_treatments
from survhouse.synthetic.hazards import Cause, Hazards
from survhouse.synthetic.measurements import Chunk, Instants, catalogue, every
from survhouse.synthetic.patients import DAY, Population, firsts
from survhouse.synthetic.physiology import INDEX, UNIT, source_codes
from survhouse.synthetic.text import either, join, pick, text, words

STAYS_PER_CHUNK = 500
OUTCOMES = {"death": 1, "death_or_discharge": 2}
POPULATION = Population(
    hazards=Hazards((Cause(1.22e-4, 1.8, 1.3, 1), Cause(0.0086, -0.55, -0.4, 48)), 24, 240, 6),
    emergency=False,
    years=(2014, 2015),
    mean_age=63,
    admissions_per_person=1.21,
    second_stay_share=0.26,
    unit_share=0.38,
    monitored_share=0.96,
    history_share=0,
    report_share=0,
    panels={
        "chemistry": (0.93, 15),
        "count": (0.92, 20),
        "differential": (0.55, 48),
        "minerals": (0.6, 48),
        "liver": (0.5, 72),
        "coagulation": (0.5, 72),
        "gas": (0.35, 24),
        "lactate": (0.3, 48),
        "troponin": (0.25, 96),
        "crp": (0.04, 200),
        "other": (0.6, 30),
    },
)
HEADERS = {
    "patient.csv.gz": (
        "patientunitstayid,patienthealthsystemstayid,gender,age,ethnicity,hospitalid,wardid,apacheadmissiondx,"
        "admissionheight,hospitaladmittime24,hospitaladmitoffset,hospitaladmitsource,hospitaldischargeyear,"
        "hospitaldischargetime24,hospitaldischargeoffset,hospitaldischargelocation,hospitaldischargestatus,"
        "unittype,unitadmittime24,unitadmitsource,unitvisitnumber,unitstaytype,admissionweight,dischargeweight,"
        "unitdischargetime24,unitdischargeoffset,unitdischargelocation,unitdischargestatus,uniquepid"
    ),
    "lab.csv.gz": (
        "labid,patientunitstayid,labresultoffset,labtypeid,labname,labresult,labresulttext,"
        "labmeasurenamesystem,labmeasurenameinterface,labresultrevisedoffset"
    ),
    "vitalPeriodic.csv.gz": (
        "vitalperiodicid,patientunitstayid,observationoffset,temperature,sao2,heartrate,respiration,cvp,etco2,"
        "systemicsystolic,systemicdiastolic,systemicmean,pasystolic,padiastolic,pamean,st1,st2,st3,icp"
    ),
    "vitalAperiodic.csv.gz": (
        "vitalaperiodicid,patientunitstayid,observationoffset,noninvasivesystolic,noninvasivediastolic,"
        "noninvasivemean,paop,cardiacoutput,cardiacinput,svr,svri,pvr,pvri"
    ),
    "hospital.csv.gz": "hospitalid,numbedscategory,teachingstatus,region",
    **eicu_charting.HEADERS,
    **eicu_treatments.HEADERS,
}
HOSPITALS = 208
_EMPTY = '""'  # how eICU writes missing text


def stay_ids(chunk: Chunk) -> np.ndarray:
    return 141_000 + chunk.first + np.arange(len(chunk.stays))


def tables(chunk: Chunk) -> Iterator[tuple[str, pa.Array]]:
    ids = text(stay_ids(chunk))
    hospital = chunk.skewed_choice(HOSPITALS, len(ids), 4)[firsts(chunk.stays.person)]
    yield "patient.csv.gz", _patients(chunk, ids, hospital)
    yield "lab.csv.gz", _labs(chunk, ids)
    yield "vitalPeriodic.csv.gz", _periodic(chunk, ids)
    yield "vitalAperiodic.csv.gz", _aperiodic(chunk, ids)
    if chunk.first == 0:
        beds = pick(chunk.rng, {"<100": 4, "100 - 249": 6, "250 - 499": 3, ">= 500": 2, "": 3}, HOSPITALS)
        region = pick(chunk.rng, {"Midwest": 7, "South": 6, "West": 4, "Northeast": 1, "": 2}, HOSPITALS)
        teaching = pick(chunk.rng, {"f": 9, "t": 1}, HOSPITALS)
        yield "hospital.csv.gz", join(np.arange(HOSPITALS) + 56, beds, teaching, region)
    yield from eicu_charting.tables(chunk, ids)
    yield from eicu_treatments.tables(chunk.apart(), ids, hospital)


def _patients(chunk: Chunk, ids: pa.Array, hospital: np.ndarray) -> pa.Array:
    rng, stays, n = chunk.rng, chunk.stays, len(chunk.stays)
    person, admission, second = firsts(stays.person), firsts(stays.admission), stays.elapsed > 0
    admitted = -rng.lognormal(5, 2, n).clip(max=15 * DAY).astype(int)
    admitted = np.where(chunk.chance(0.006, n), 30, admitted)[admission] - stays.elapsed

    late_exit = (stays.unit_exit == stays.event) & ~stays.died & chunk.chance(0.08, n)
    unit_exit = stays.unit_exit + late_exit * rng.integers(1, 180, n)
    unit_exit[chunk.chance(0.005, n)] = 0
    died_in_unit = stays.died & (unit_exit == stays.event)
    # A few who die in the unit are recorded as leaving hospital alive.
    contradicted = np.isin(stays.admission, stays.admission[died_in_unit & chunk.chance(0.015, n)])
    dead = stays.died & ~contradicted
    status = either(chunk.chance(0.009, n)[admission], _EMPTY, either(dead, "Expired", "Alive"))

    def clock(minutes: np.ndarray | int) -> pa.Array:
        return pc.binary_slice(text(stays.start + minutes).cast(pa.binary()), 11, 19).cast(pa.string())

    def body(name: str, missing: float) -> pa.Array:
        (value,) = chunk.measure(Instants(person, np.zeros(n, int)), name, outliers=0.002)
        return either(chunk.chance(missing, n), "", text(value, 2))

    ethnicity = {"Caucasian": 77, "African American": 11, "Other/Unknown": 5, "Hispanic": 4, "Asian": 2}
    source = pick(rng, {"Emergency Department": 50, "Operating Room": 15, "Floor": 15, _EMPTY: 20}, n)
    diagnosis = {"Sepsis, pulmonary": 3, "Infarction, acute myocardial (MI)": 2, "Hypovolemia": 2, _EMPTY: 1}
    unit = {"Med-Surg ICU": 56, "MICU": 9, "CCU-CTICU": 8, "Neuro ICU": 7, "Cardiac ICU": 6, "SICU": 6}
    number = chunk.first + stays.person
    return join(
        ids,
        128_000 + chunk.first + stays.admission,
        either(chunk.chance(0.002, n)[person], "Unknown", either(stays.female, "Female", "Male")),
        either(
            chunk.chance(0.002, n)[person],
            _EMPTY,
            either(stays.age > 89, "> 89", np.where(chunk.chance(0.003, n)[person], 16, stays.age)),
        ),
        pick(rng, ethnicity | {"Native American": 0.7, _EMPTY: 1}, n).take(person),
        56 + hospital,
        80 + 2 * hospital + second,
        pick(rng, diagnosis, n),
        body("height", 0.02),
        clock(admitted),
        admitted,
        source.take(admission),
        2014 + (stays.start - stays.elapsed >= np.datetime64("2014-08")).astype(int),
        clock(stays.event),
        stays.event,
        either(dead, "Death", pick(rng, {"Home": 7, "Skilled Nursing Facility": 2, "Other": 1}, n)).take(
            admission
        ),
        status,
        pick(rng, unit, n),
        clock(0),
        either(second, "Floor", source),
        1 + second,
        either(second, pick(rng, {"stepdown/other": 6, "readmit": 2, "transfer": 2}, n), "admit"),
        body("weight", 0.08),
        body("weight", 0.45),
        clock(unit_exit),
        unit_exit,
        either(died_in_unit, "Death", "Floor"),
        either(died_in_unit, "Expired", "Alive"),
        join(pc.utf8_lpad(text(2 + hospital // 6), 3, "0"), 1000 + number, separator="-"),
    )


def _labs(chunk: Chunk, ids: pa.Array) -> pa.Array:
    tests = catalogue(source_codes("eicu", "lab"))
    labs = chunk.labs(tests, others_per_draw=6)
    # A revised result has a second row, entered hours later. The first row was off by a tenth.
    revised = chunk.chance(0.01, len(labs.draw))
    row = np.repeat(np.arange(len(revised)), 1 + revised)
    revision = np.diff(row, prepend=-1) == 0
    draw, test, value = labs.draw[row], labs.test[row], labs.value[row]
    value = np.where(revised[row] & ~revision, (value * 1.1).round(2), value)
    # Only a negative base excess is filed as a deficit.
    is_deficit = test == tests.codes.index("Base Deficit")
    test = np.where(is_deficit & (value >= 0), tests.codes.index("Base Excess"), test)
    value = np.where(is_deficit, abs(value), value)
    stay, minute = labs.draws.at(draw)
    entered = minute + labs.delay[draw] + revision * chunk.rng.integers(30, 600, len(row))

    units = np.array([UNIT[INDEX[name]] for name in tests.names], object)
    units[tests.of("calcium_ionized", "crp")] = "mg/dL"
    factor = np.select([tests.of("calcium_ionized"), tests.of("crp")], [4.008, 0.1], 1)
    value = (value * factor[test]).round(3)
    bounded = tests.of("troponin_i", "troponin_t")[test] & (value < 0.02)
    unit = words(list(units))
    return join(
        chunk.row_ids(len(row), 1000),
        ids.take(stay),
        minute,
        join(either(tests.of("wbc", "hemoglobin", "platelets"), "3", "1"), words(tests.codes)).take(test),
        text(np.where(bounded, np.nan, value), 4),
        either(bounded, "<0.02", value),
        join(unit, unit).take(test),
        entered,
    )


def _periodic(chunk: Chunk, ids: pa.Array) -> pa.Array:
    stays, n = chunk.stays, len(chunk.stays)
    instants = every(5, chunk.rng.integers(1, 30, n), stays.unit_exit * stays.monitored)
    count = len(instants.stay)

    def probe(share: float, *names: str) -> pa.Array:
        """Fields that only some stays have."""
        worn = chunk.chance(share, n)[instants.stay]
        readings = join(*chunk.measure(instants.at(worn), *names))
        return pa.concat_arrays([pa.array(["," * (len(names) - 1)]), readings]).take(worn.cumsum() * worn)

    vitals = chunk.measure(instants, "spo2", "heart_rate", "resp_rate")
    for values, missing in zip(vitals, (0.09, 0.005, 0.12), strict=True):
        values[chunk.chance(missing, count)] = np.nan
    segments = np.arange(-20, 21) / 10
    st = join(*(chunk.rng.permutation(np.tile(segments, 10)) for _ in range(3)))
    has_st = chunk.chance(0.4, n)[instants.stay]
    st = pa.concat_arrays([pa.array([",,"]), st]).take(chunk.rng.integers(1, len(st), count) * has_st)
    return join(
        2**31 + chunk.row_ids(count, 4000),
        ids.take(instants.stay),
        instants.minute,
        probe(0.09, "temperature"),
        *vitals,
        ",",
        probe(0.19, "sbp", "dbp", "map"),
        ",,",
        st,
        "",
    )


def _aperiodic(chunk: Chunk, ids: pa.Array) -> pa.Array:
    stays = chunk.stays
    instants = every(15, chunk.rng.integers(-20, 30, len(stays)), stays.unit_exit * stays.monitored)
    instants = instants.at(chunk.chance(0.5, len(instants.stay)))
    count = len(instants.stay)
    instants = instants.at(np.argsort(instants.stay + chunk.rng.random(count)))  # not in order of time
    pressures = chunk.measure(instants, "sbp", "dbp", "map")
    return join(chunk.row_ids(count, 1000), ids.take(instants.stay), instants.minute, *pressures, "," * 6)
