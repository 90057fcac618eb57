"""The traps in MIMIC-IV's files of treatments, on files written by hand. Hours count from stay 1's start."""

from collections import defaultdict

import pytest

import survhouse
from handmade import clock, rows, write_raw

at = clock("2150-01-01 10:20:00")
NOREPINEPHRINE, PHENYLEPHRINE, EPINEPHRINE, VASOPRESSIN = 221906, 221749, 221289, 222315
PROPOFOL, SALINE, FOLEY, IRRIGANT, THEATRE_URINE = 222168, 225158, 226559, 227488, 226627
DEVICE, MODE, CRRT_MODE, DIALYSIS_PATIENT = 226732, 223849, 227290, 225126
EXTUBATION, INVASIVE_VENTILATION, HAEMODIALYSIS = 227194, 225792, 225441
RAW = defaultdict(list)


def admission(person, hadm_id, admitted, discharged, kind="EW EMER.", died=None):
    RAW["admissions"].append(
        {
            "subject_id": person,
            "hadm_id": hadm_id,
            "admission_type": kind,
            "hospital_expire_flag": int(bool(died)),
        }
        | {"admittime": at(admitted), "dischtime": at(discharged), "deathtime": at(died)}
    )


def stay(stay_id, person, start=0, end=100):
    times = {"intime": at(start), "outtime": at(end)}
    RAW["icustays"].append({"subject_id": person, "hadm_id": person, "stay_id": stay_id, **times})


def item(file, itemid, stored, stay_id=1, **cells):
    cells = {name: at(cell) if name.endswith("time") else cell for name, cell in cells.items()}
    RAW[file].append({"stay_id": stay_id, "itemid": itemid, "storetime": at(stored), **cells})


def infusion(itemid, start, end, stored, rate, unit="mcg/kg/min", status="Stopped", **cells):
    cells |= {"rate": rate, "rateuom": unit, "statusdescription": status, "patientweight": 80}
    item("inputevents", itemid, stored, starttime=start, endtime=end, **cells)


def order(name, start, stop, entered, route="IV"):
    times = {"starttime": at(start), "stoptime": at(stop), "entertime": at(entered)}
    RAW["pharmacy"].append({"subject_id": 1, "medication": name, "route": route, **times})


def service(hadm_id, hours, name):
    RAW["services"].append({"hadm_id": hadm_id, "transfertime": at(hours), "curr_service": name})


RAW["patients"] = [{"subject_id": n, "anchor_age": 60, "anchor_year": 2150} for n in range(1, 5)]
admission(1, 1, -5, 200), stay(1, 1)
admission(1, 11, 300, 310, "ELECTIVE"), admission(1, 12, 320, 330, "EU OBSERVATION")
admission(1, 13, 400, 500, "OBSERVATION ADMIT"), admission(1, 14, 600, 700)
admission(2, 2, 1, 400, "SURGICAL SAME DAY ADMISSION")
stay(20, 2, 0, 50), stay(21, 2, 52, 100), stay(22, 2, 103, 150)
admission(3, 3, -48, 90, died=90), stay(3, 3)
admission(4, 4, 0, 150, died=150), stay(4, 4)
service(1, -5, "SURG"), service(1, -1, "MED"), service(1, 24, "CSURG")
service(2, 1, "ORTHO"), service(3, -48, "MED"), service(3, 3, "NSURG")

infusion(NOREPINEPHRINE, 1, 2, 1.5, 0.10001, status="ChangeDose/Rate")
infusion(NOREPINEPHRINE, 2, 4, 3, 16, "mcg/min", status="FinishedRunning")
infusion(NOREPINEPHRINE, 4, 5, 7, 0.0003, "mg/kg/min")
infusion(NOREPINEPHRINE, 9, None, 8, 5, "mL/hour", status=None)
infusion(VASOPRESSIN, 1, 3, 1, 2.4, "units/hour", status="Paused")
infusion(EPINEPHRINE, 1, 1.05, 1, None, None, amount=1)
infusion(PHENYLEPHRINE, 1, 2, 1, 1, stay_id=999)
infusion(PROPOFOL, 0, 3, 0, 40)
infusion(SALINE, -0.5, 2.25, 0.5, 100, "mL/hour", amount=9999)
infusion(SALINE, 5, 5.05, 5, None, None, amount=0.5, amountuom="L")
for itemid, hours, stored, volume in [(FOLEY, 1, 0.5, 60), (IRRIGANT, 2, 4, 500), (THEATRE_URINE, 3, 3, 900)]:
    item("outputevents", itemid, stored, charttime=hours, value=volume)

for hours, stored, itemid, text in [
    (0, 1, DEVICE, "Bipap mask "),
    (2, 2, MODE, "CPAP/PSV"),  # through the mask
    (3, 3, MODE, "CMV/ASSIST"),
    (4, 6, DEVICE, "Endotracheal tube"),
    (7, 7, MODE, "CPAP/PSV"),  # through the tube
    (8, 8, MODE, "Standby"),
    (10, 10, DEVICE, "Other"),
    (11, 11, DEVICE, "None"),
    (12, 12, MODE, "CPAP/PSV"),  # no tube is known
    (30, 30, DEVICE, "Tracheostomy tube"),
    (31, 31, DEVICE, "Trach mask "),
    (40, 41, CRRT_MODE, "CVVHDF"),
]:
    item("chartevents", itemid, stored, charttime=hours, value=text)
item("chartevents", DIALYSIS_PATIENT, 0, charttime=0, valuenum=0)
item("chartevents", DIALYSIS_PATIENT, 2, charttime=1, valuenum=1)
item("chartevents", 220045, 1, charttime=1, valuenum=80)
item("procedureevents", EXTUBATION, 9.5, starttime=9, endtime=9.05)
item("procedureevents", INVASIVE_VENTILATION, 9, starttime=3, endtime=9)
item("procedureevents", HAEMODIALYSIS, 51, starttime=50, endtime=54)

order("Ertapenem", 1, 49, 2), order("CefePIME", 3, None, 2.5), order("Vancomycin", 5, 4, 4)
order("moxifloxacin", 6, 9, 6, "BOTH EYES"), order("Vancomycin Oral Liquid", 7, 9, 7, "PO/NG")
order("Mupirocin Nasal Ointment 2%", 8, 9, 8, "NU"), order("Fluconazole", 8, 9, 8), order("Propofol", 8, 9, 8)
RAW["microbiologyevents"] = [
    {
        "subject_id": 1,
        "chartdate": "2150-01-01",
        "charttime": at(hours),
        "spec_type_desc": kind,
        "test_name": test,
    }
    for hours, kind, test in [
        (1, "BLOOD CULTURE", "Blood Culture, Routine"),
        (1, "BLOOD CULTURE", "Aerobic Bottle Gram Stain"),
        (2, "MRSA SCREEN", "MRSA SCREEN"),
        (3, "SWAB", "R/O VANCOMYCIN RESISTANT ENTEROCOCCUS"),
        (4, "SEROLOGY/BLOOD", "LYME SEROLOGY"),
        (5, "Rapid Respiratory Viral Screen & Culture", "Respiratory Viral Culture"),
        (None, "URINE", "URINE CULTURE"),
    ]
]


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mimiciv_treatments")
    raw = write_raw(folder / "raw", "mimiciv", RAW)
    survhouse.build("mimiciv", raw, {"treatments": True, "scores": True}, home=folder / "warehouse")
    return lambda query: rows("mimiciv", folder / "warehouse", query)


def records(query, code, stay_id=1):
    """Each record's hours measured, known and ended, and its value or why it is rejected."""
    found = query(f"""
        select
            round(measured_seconds / 3600, 2), round(greatest(measured_seconds, known_seconds) / 3600, 2),
            ended_seconds / 3600, round(value, 6), rejection
        from input_treatments
        where stay_id = {stay_id} and code = '{code}' and is_interface is not true
        order by all
    """)
    return [(*hours, rejection or value) for *hours, value, rejection in found]


def test_a_rate_outlasts_its_row_unless_the_drug_was_stopped(query):
    assert records(query, NOREPINEPHRINE) == [
        (1, 1.5, 8, 0.1),
        (2, 3, 10, 0.2),
        (4, 7, 7, 0.3),
        (9, 9, None, None),
    ]
    assert records(query, VASOPRESSIN) == [(1, 1, 3, 0.04)]
    assert records(query, PROPOFOL) == [(0, 0, 3, 1)]


def test_unusable_infusion_rows_are_kept_to_be_counted(query):
    assert records(query, EPINEPHRINE) == [(1, 1, 1.05, "not_an_infusion")]
    assert records(query, PHENYLEPHRINE, stay_id=999) == [(None, None, None, 1)]


def test_fluids_are_known_as_they_run_in(query):
    slices = [(-0.5, 0.5, None, 50), (0, 1, None, 100), (1, 2, None, 100), (2, 2.25, None, 25)]
    assert records(query, SALINE) == [*slices, (5, 5.05, None, 500)]
    known = query(
        f"select known_seconds from input_treatments where code = '{SALINE}' and measured_seconds = 0"
    )
    assert known == [(3599,)]  # so that a landmark sees the hour before it


def test_urine_is_net_of_irrigant(query):
    assert records(query, "urine_output") == [(1, 1, None, 60), (2, 4, None, -500)]


def test_ventilation(query):
    times = [
        (0, 1, 14),
        (2, 2, 16),
        (3, 3, 17),
        (4, 6, 18),
        (7, 7, 21),
        (9, 9.5, 23),
        (11, 11, 25),
        (12, 12, 26),
        (31, 31, 45),
    ]
    for code, values in {
        "ventilated": [0, 0, 1, 1, 1, 0, 0, 0, 0],
        "noninvasive_ventilation": [1, 1, 0, 0, 0, 0, 0, 1, 0],
    }.items():
        assert records(query, code) == [(*hours, value) for hours, value in zip(times, values, strict=True)]
    assert records(query, "tracheostomy") == [(30, 30, None, 1), (31, 31, None, 1)]


def test_dialysis(query):
    assert records(query, "renal_replacement") == [(40, 41, 46, 1), (50, 51, 54, 1)]
    assert records(query, "chronic_dialysis") == [(1, 2, None, 1)]


def test_antibiotics_are_systemic_orders_once_entered(query):
    assert records(query, "antibiotic") == [
        (1, 2, 49, 1),
        (3, 3, 3 + 720, 1),
        (5, 5, 4, "cancelled"),
        (6, 6, 9, "not_systemic"),
    ]


def test_cultures_are_draws_and_never_screens(query):
    assert [(measured, known) for measured, known, *_ in records(query, "culture")] == [
        (1, 1),
        (13.67, 13.67),
    ]


def test_surgery_and_the_hours_before_the_unit(query):
    def surgery(stay_id):
        kinds = (records(query, f"{kind}_surgery", stay_id) for kind in ["scheduled", "unscheduled"])
        return [(one[1], one[3], other[3]) for one, other in zip(*kinds, strict=True)]

    assert [surgery(n) for n in [1, 20, 3, 4]] == [[(0, 0, 0)], [(1, 1, 0)], [(0, 0, 0), (3, 0, 1)], []]
    assert [records(query, "hours_before_unit", n) for n in [1, 20]] == [[(0, 0, None, 5)], [(0, 0, None, 0)]]


def test_exits_and_readmissions(query):
    def hours(event):
        return dict(query(f"select stay_id, event_seconds / 3600 from input_events where event = '{event}'"))

    assert hours("live_unit_exit") == {1: 100, 21: 48, 22: 47, 4: 100}  # 20 is a transfer, and 3 a death
    assert hours("icu_readmission") == {21: 51}
    assert hours("live_hospital_exit") == {1: 200, 22: 297}
    assert hours("readmission") == {1: 400}
