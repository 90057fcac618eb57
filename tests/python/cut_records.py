"""The real demos as they stood at some hours of each stay.

What was known when is worked out here from the sources' own columns, and shares nothing with staging. Each
cut is a copy of its patient under new ids, beside the whole record, so that one build holds them all.
"""

import gzip
from typing import NamedTuple

import duckdb

from survhouse.settings.project import PACKAGE_DIR, source_of

COPY = 10**8  # a copy's ids are the original's plus a multiple of this
IDS = {"subject_id", "hadm_id", "stay_id", "specimen_id"}
IDS |= {"patientunitstayid", "patienthealthsystemstayid", "hospitalid"}


class Known(NamedTuple):
    """When a file's row is known, and for some of its columns, the later time when those are."""

    row: str
    later: str = "null"  # never
    columns: tuple[str, ...] = ()


_STORED = Known("greatest(charttime, storetime)")
_ENDING = ("endtime", "statusdescription", "originalamount")
MIMICIV = {
    "patients": Known("null", "dod", ("dod",)),
    "admissions": Known(
        "case when hadm_id != own_admission then admittime end",
        "dischtime",
        ("dischtime", "deathtime", "discharge_location", "hospital_expire_flag"),
    ),
    "diagnoses_icd": Known(
        "case when hadm_id = own_admission then cut"
        " else (select dischtime from admissions where admissions.hadm_id = whole.hadm_id) end"
    ),
    "icustays": Known("intime", "outtime", ("outtime", "los", "last_careunit")),
    "services": Known("transfertime"),
    "chartevents": _STORED,
    "labevents": _STORED,
    "outputevents": _STORED,
    "inputevents": Known("greatest(starttime, storetime)", "endtime", (*_ENDING, "amount", "totalamount")),
    "procedureevents": Known("greatest(starttime, storetime)", "endtime", (*_ENDING, "value")),
    "pharmacy": Known("greatest(starttime, entertime)", "stoptime", ("stoptime", "status", "duration")),
    "microbiologyevents": Known(
        "coalesce(charttime, chartdate + interval 86399 seconds)",
        "storetime",
        ("storedate", "storetime", "org_itemid", "org_name", "ab_name", "interpretation", "comments"),
    ),
}
EICU = {
    "patient": Known(
        "null",
        columns=(
            *("unitdischargeoffset", "unitdischargestatus", "unitdischargelocation", "dischargeweight"),
            *("hospitaldischargeoffset", "hospitaldischargestatus", "hospitaldischargelocation"),
        ),
    ),
    "hospital": Known("null"),
    "lab": Known("greatest(labresultoffset, labresultrevisedoffset)"),
    "vitalPeriodic": Known("observationoffset"),
    "vitalAperiodic": Known("observationoffset"),
    "admissionDx": Known("admitdxenteredoffset"),
    "apachePatientResult": Known("cut"),  # untimed
    "carePlanGeneral": Known("cplitemoffset", columns=("activeupondischarge",)),
    "infusiondrug": Known("infusionoffset"),
    "intakeOutput": Known("greatest(intakeoutputoffset, intakeoutputentryoffset)"),
    "medication": Known("greatest(drugorderoffset, drugstartoffset)", "drugstopoffset", ("drugstopoffset",)),
    "pastHistory": Known("greatest(pasthistoryoffset, pasthistoryenteredoffset)"),
    "physicalExam": Known("physicalexamoffset"),
    "respiratoryCare": Known("respcarestatusoffset", columns=("ventendoffset", "priorventendoffset")),
    "respiratoryCharting": Known("greatest(respchartoffset, respchartentryoffset)"),
    "treatment": Known("treatmentoffset", columns=("activeupondischarge",)),
}


def cut_mimiciv(demo, folder, hours):
    """Labs and orders serve all of a person's stays, so each stay and hour gets a copy of the person.

    One more copy, with no hour, is cut at the exit from the unit. It keeps the files that hold the outcomes.
    """
    con = _read(demo, MIMICIV, "mimiciv")
    # No concept wants the other four rows in five.
    con.execute(
        "delete from chartevents where itemid not in (select code from read_csv(?))",
        [str(PACKAGE_DIR / "seeds/code_map.csv")],
    )
    con.execute(f"""
        create table cuts as
        select row_number() over (order by stay_id, hour) as copy, subject_id, hadm_id as own_admission,
            stay_id as stay, hour, coalesce(intime + to_hours(hour), outtime) as cut
        from icustays, unnest({list(hours)} || [null]) as _ (hour) where hour is null or cut < outtime;
        create view outcome_cuts as select * replace (if(hour is null, 'infinity', cut) as cut) from cuts
    """)
    for name in _tables(con):
        cuts = "outcome_cuts" if name in ("patients", "admissions", "icustays") else "cuts"
        _cut(con, name, MIMICIV[name], f"join {cuts} using (subject_id)")
    con.execute(f"""
        update cut_icustays set outtime = cut + interval 1 minute
        from cuts where stay_id = stay + copy * {COPY} and hour is not null
    """)
    return _write(con, folder, "from cuts")


def cut_eicu(demo, folder, hours):
    """Stays tell which interfaces their hospital has, so each hour gets a copy of every hospital."""
    con = _read(demo, EICU, "eicu")
    con.execute(f"""
        create table cuts as
        select hour, row_number() over (order by hour) as copy, hour * 60 as cut
        from unnest({list(hours)}) as _ (hour)
    """)
    for name in _tables(con):
        _cut(con, name, EICU[name], "cross join cuts")
    con.execute(f"""
        update cut_patient
        set uniquepid = patient.uniquepid || '-' || copy,
            unitdischargeoffset = least(cut + 1, patient.unitdischargeoffset)
        from patient, cuts where cut_patient.patientunitstayid = patient.patientunitstayid + copy * {COPY};
        update cut_medication set drugordercancelled = 'No' -- it has no time
    """)
    return _write(con, folder, "from patient as _ (stay), cuts where cut < unitdischargeoffset")


def _read(demo, rules, dataset):
    """The files that the project reads. Each needs a rule."""
    con, read = duckdb.connect(), {table["name"].lower() for table in source_of(dataset)["tables"]}
    for path in demo.rglob("*.csv.gz"):
        if (name := path.name.removesuffix(".csv.gz")).lower() in read:
            assert name in rules, f"say in cut_records.py when the rows of {name} are known"
            with gzip.open(path, "rt") as file:
                types = {column: _type(column) for column in file.readline().strip().split(",")}
            rows = con.read_csv(str(path), columns=types, header=True, auto_detect=False, escapechar='"')
            rows.create(name)
    return con


def _type(column):
    if column.endswith(("time", "date", "dod")) and not column.startswith("setapnea"):
        return "timestamp"
    return "bigint" if column in IDS or column.endswith("offset") else "varchar"


def _cut(con, name, known, joined):
    changes = [f"{column} + copy * {COPY} as {column}" for column in con.table(name).columns if column in IDS]
    changes += [f"case when {known.later} < cut then {column} end as {column}" for column in known.columns]
    con.execute(
        f"create table cut_{name} as select whole.* replace ({', '.join(changes)})"
        f" from {name} as whole {joined} where coalesce(({known.row}) < cut, true)"
    )


def _write(con, folder, cuts):
    """Write the files. Returns each cut's `stay`, the id of its `copy`, and its `hour`."""
    folder.mkdir()
    for name in _tables(con):
        con.sql(f"from {name} union all from cut_{name}").write_csv(str(folder / f"{name}.csv"))
    return con.sql(f"select stay::varchar as stay, (stay + copy * {COPY})::varchar as copy, hour {cuts}").df()


def _tables(con):
    return [name for (name,) in con.sql("show tables").fetchall() if name in MIMICIV | EICU]
