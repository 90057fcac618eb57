"""Synthetic raw files as tables of text, and the seeded changes that the proofs make to them.

What is known when, and who is held out, is worked out here from the documented rules, not from the warehouse.
"""

import hashlib
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

import survhouse

HOUR, DAY = 3600, 86400
SPLIT = {"seed": 7, "train": 0.5}


@dataclass(frozen=True)
class Facts:
    """A file of dated rows. `times` are when a row was measured and, if the file says, when it was stored."""

    name: str  # the column that says what was measured
    times: tuple[str, ...]
    numbers: tuple[str, ...] = ()
    texts: dict[str, str] = field(default_factory=dict)  # a column, and a text that would matter there
    end: str | None = None  # a row is stored with its end, which is known only when it comes
    at_end: dict[str, str] = field(default_factory=dict)  # as `texts`, for what is known only then


@dataclass(frozen=True)
class Layout:
    stays_file: str
    stay: str
    patient: str
    start: str | None  # None where times are minutes from the start of the stay
    time_shape: str | None
    facts: dict[str, Facts]
    other_ids: tuple[str, ...]
    attributes: tuple[str, ...]
    endings: tuple[str, ...]


_CHARTED, _STARTED = ("charttime", "storetime"), ("starttime", "storetime")
LAYOUTS = {
    "mimiciv": Layout(
        *("icustays", "stay_id", "subject_id", "intime", "%Y-%m-%d %H:%M:%S"),
        {
            "chartevents": Facts("itemid", _CHARTED, ("valuenum",), {"value": "No Response-ETT"}),
            "labevents": Facts("itemid", _CHARTED, ("valuenum",), {"value": "ART."}),
            "radiology": Facts("note_type", _CHARTED, texts={"text": "The patient has died."}),
            "inputevents": Facts(
                *("itemid", _STARTED, ("rate", "amount")),
                end="endtime",
                at_end={"amount": "77", "statusdescription": "Stopped"},
            ),
            "outputevents": Facts("itemid", _CHARTED, ("value",)),
            "procedureevents": Facts("itemid", _STARTED, end="endtime"),
            "pharmacy": Facts(
                "medication",
                ("starttime", "entertime"),
                texts={"medication": "Cefepime", "route": "IV"},
                end="stoptime",
            ),
            "microbiologyevents": Facts(
                "spec_itemid",
                ("charttime",),
                texts={"spec_type_desc": "BLOOD CULTURE", "test_name": "Blood Culture, Routine"},
            ),
            "services": Facts("prev_service", ("transfertime",), texts={"curr_service": "SURG"}),
        },
        other_ids=("hadm_id", "specimen_id"),
        attributes=("gender", "first_careunit", "admission_type", "admission_location", "race", "icd_code"),
        endings=("outtime", "dischtime", "deathtime"),
    ),
    "eicu": Layout(
        *("patient", "patientunitstayid", "uniquepid", None, None),
        {
            "lab": Facts(
                "labname", ("labresultoffset", "labresultrevisedoffset"), ("labresult", "labresulttext")
            ),
            "nurseCharting": Facts(
                "nursingchartcelltypevalname",
                ("nursingchartoffset", "nursingchartentryoffset"),
                ("nursingchartvalue",),
            ),
            "physicalExam": Facts("physicalexampath", ("physicalexamoffset",), ("physicalexamtext",)),
            "respiratoryCharting": Facts(
                "respchartvaluelabel", ("respchartoffset", "respchartentryoffset"), ("respchartvalue",)
            ),
            "vitalPeriodic": Facts("icp", ("observationoffset",), ("heartrate", "sao2", "st1")),
            "vitalAperiodic": Facts("pvr", ("observationoffset",), ("noninvasivesystolic",)),
            "admissionDx": Facts("admitdxpath", ("admitdxenteredoffset",)),
            "carePlanGeneral": Facts(
                "cplgroup", ("cplitemoffset",), texts={"cplitemvalue": "Intubated/oral ETT"}
            ),
            "infusionDrug": Facts(
                "drugname", ("infusionoffset",), ("drugrate",), {"drugname": "Norepinephrine (mcg/min)"}
            ),
            "intakeOutput": Facts(
                "cellpath", ("intakeoutputoffset", "intakeoutputentryoffset"), ("cellvaluenumeric",)
            ),
            "medication": Facts(
                "drughiclseqno",
                ("drugstartoffset", "drugorderoffset"),
                texts={"drugname": "Cefepime", "routeadmin": "IV"},
                end="drugstopoffset",
            ),
            "pastHistory": Facts("pasthistorypath", ("pasthistoryoffset", "pasthistoryenteredoffset")),
            "respiratoryCare": Facts("airwaytype", ("respcarestatusoffset",)),
            "treatment": Facts(
                "treatmentstring",
                ("treatmentoffset",),
                texts={"treatmentstring": "renal|dialysis|hemodialysis"},
            ),
        },
        other_ids=("patienthealthsystemstayid",),
        attributes=("gender", "age", "ethnicity", "unittype", "admissionweight", "hospitaldischargestatus"),
        endings=("unitdischargeoffset", "hospitaldischargeoffset"),
    ),
    "mcmed": Layout(
        *("visits", "CSN", "MRN", "Arrival_time", "%Y-%m-%dT%H:%M:%SZ"),
        {
            "numerics": Facts("Measure", ("Time",), ("Value",)),
            "labs": Facts("Component_name", ("Result_time",), ("Component_value",)),
            "rads": Facts("Study", ("Result_time",), texts={"Impression": "Admitted to the ICU."}),
            "pmh": Facts("Code", ("Noted_date",), texts={"Code": "I10"}),
            "orders": Facts(
                "Order_type",
                ("First_admin_time", "Order_time"),
                texts={"Procedure_name": "NOREPINEPHRINE IV INFUSION"},
            ),
        },
        other_ids=(),
        attributes=("Gender", "Age", "Race", "Means_of_arrival", "Triage_HR", "Triage_acuity", "ED_dispo"),
        endings=("Dispo_time", "Departure_time"),
    ),
}
NEW_NAME = "99"  # no file has it, and it reads as a category, a code or a number


def is_held_out(patient):
    draw = int(hashlib.md5(f"{SPLIT['seed']}:{patient}".encode()).hexdigest()[:8], 16) / 2**32
    return draw >= SPLIT["train"]


class Records:
    """One data set's files. Each change returns the tables that it changed."""

    def __init__(self, dataset, folder, stays):
        self.layout = LAYOUTS[dataset]
        survhouse.synth(dataset, folder, stays, seed=3)
        files = {path.name.partition(".")[0]: path for path in sorted(folder.rglob("*.csv*"))}
        self.tables = {
            name: _read(path)
            for name, path in files.items()
            if not name.startswith(("split_", "d_", "hospital"))
        }
        listed = self.tables[self.layout.stays_file]
        self.stays = listed[[self.layout.stay, self.layout.patient]].assign(
            start=self._seconds(listed[self.layout.start]) if self.layout.start else 0.0
        )
        rng = np.random.default_rng(0)
        for name, facts in self.layout.facts.items():
            self.tables[name] = self._some_stored_late(self._thinned(self.tables[name], facts), facts, rng)
        if dataset == "eicu":
            self._settle_interfaces()
        if dataset == "mcmed":  # few visits have an order that a change could turn into a treatment
            early = self._written(self.stays.start - 60)
            times = dict.fromkeys(self.layout.facts["orders"].times, early)
            saline = self.stays[["CSN"]].assign(Order_type="Medications", Procedure_name="SALINE", **times)
            self.tables["orders"] = pd.concat([self.tables["orders"], saline], ignore_index=True)

    def shuffled(self):
        return {name: table.sample(frac=1, random_state=1) for name, table in self.tables.items()}

    def cuts(self, landmarks):
        """For each stay, the moment from which its patient's record may change, and the start of that stay.

        A held-out patient is cut at any landmark of their first stay. A training patient is cut at their
        last, because what a later training row knows rightly moves the scaler, and with it every row.
        """
        rng = np.random.default_rng(2)
        stays = self.stays
        cuts = []
        for _, own in stays.groupby(self.layout.patient if self.layout.start else self.layout.stay):
            start, landmark = own.start.max(), max(landmarks)
            if is_held_out(own[self.layout.patient].iloc[0]):
                start, landmark = own.start.min(), rng.choice(landmarks)
            cuts.append(own.assign(cut_start=start, cut=start + landmark * HOUR))
        return pd.concat(cuts)

    def rows_before_the_cut(self, landmarks):
        """The (stay, landmark) pairs that `with_another_future` must leave alone."""
        cuts = self.cuts(landmarks)
        return {
            (stay, landmark)
            for landmark in landmarks
            for stay in cuts[self.layout.stay][
                (cuts.start <= cuts.cut_start) & (cuts.start + landmark * HOUR <= cuts.cut)
            ]
        }

    def with_another_future(self, landmarks):
        rng, cuts = np.random.default_rng(3), self.cuts(landmarks)
        changed = {}
        for name, facts in self.layout.facts.items():
            table = self.tables[name]
            cut = self._of_stay(table, cuts, "cut")
            if name == "pmh":  # history counts only from the days before that of arrival
                cut = self._of_stay(table, cuts, "cut_start") // DAY * DAY
            changed[name] = self._other_future(table, facts, cut, rng)
        return changed | (self._other_discharge_codes(cuts, rng) if "diagnoses_icd" in self.tables else {})

    def with_other_held_out_patients(self):
        """A quarter of them go, the others change in every way, and each gains a twin under new ids."""
        rng, layout = np.random.default_rng(4), self.layout
        held_out = sorted(filter(is_held_out, set(self.stays[layout.patient])))
        twins = dict(zip(held_out, filter(is_held_out, map(str, count(10**12))), strict=False))
        changed = {}
        for name, table in self.tables.items():
            patients = self._of_stay(table, self.stays, layout.patient)
            theirs = table[patients.isin(held_out) & ~patients.isin(held_out[::4])].copy()
            if name in layout.facts:
                theirs = self._altered(theirs, layout.facts[name], rng)
            for column in theirs.columns.intersection(layout.attributes):
                theirs[column] = theirs[column].mask(rng.random(len(theirs)) < 0.4, NEW_NAME)
            for column in theirs.columns.intersection(layout.endings):
                theirs[column] = self._written(self._seconds(theirs[column]) + 5 * HOUR)
            ids = theirs.columns.intersection([layout.stay, *layout.other_ids])
            twin = theirs.assign(**{column: "1" + theirs[column] for column in ids})
            if layout.patient in twin:
                twin[layout.patient] = twin[layout.patient].map(twins)
            changed[name] = pd.concat([twin, theirs, table[~patients.isin(held_out)]])
        return changed

    def _other_future(self, table, facts, cut, rng):
        """Change or delete each row known at or after its cut, and add rows that only just miss it."""
        times = pd.concat([self._seconds(table[column]) for column in facts.times], axis=1)
        is_future = times.max(axis=1) >= cut
        kept = table[is_future & (rng.random(len(table)) < 0.6)]
        parts = [
            self._other_ends(table[~is_future], facts, cut[~is_future], rng),
            self._altered(kept, facts, rng),
        ]
        past = table[(times.iloc[:, 0] < cut) & (rng.random(len(table)) < 0.5)]
        # A copy with a late store time revises its original. One with a late measured time was stored early.
        for column in facts.times:
            delay = rng.choice([0, 0, 60, HOUR], len(past))
            parts.append(
                self._altered(past, facts, rng).assign(**{column: self._written(cut[past.index] + delay)})
            )
        return pd.concat(parts)

    def _other_ends(self, rows, facts, cut, rng):
        """What is still running at the cut ends just then, or much later, or is never seen to end."""
        if not facts.end:
            return rows
        is_running = self._seconds(rows[facts.end]) >= cut
        end = self._written(cut + rng.choice([0, 60, 9 * HOUR, np.nan], len(rows)))
        changes = facts.at_end | {facts.end: end}
        return rows.assign(**{column: rows[column].mask(is_running, new) for column, new in changes.items()})

    def _other_discharge_codes(self, cuts, rng):
        """MIMIC-IV's codes are known at discharge. Each patient gains one that comes a second too late."""
        admissions, codes = self.tables["admissions"], self.tables["diagnoses_icd"]
        is_open = self._seconds(admissions.dischtime) > self._of_stay(admissions, cuts, "cut_start")
        is_future = codes.hadm_id.isin(admissions.hadm_id[is_open])
        patients = cuts.drop_duplicates("subject_id")
        added = pd.DataFrame(
            {
                "subject_id": patients.subject_id,
                "hadm_id": "1" + patients.subject_id,
                "admittime": self._written(patients.cut_start - DAY),
                "dischtime": self._written(patients.cut_start + 1),
            }
        )
        hadm_ids = rng.choice([*codes.hadm_id[is_future], *list(added.hadm_id) * 5], is_future.sum())
        others = codes.sample(len(hadm_ids), random_state=rng).assign(hadm_id=hadm_ids)
        return {
            "admissions": pd.concat([admissions, added]),
            "diagnoses_icd": pd.concat([codes[~is_future], others]),
        }

    def _altered(self, rows, facts, rng):
        changes = {
            column: (pd.to_numeric(rows[column], errors="coerce") * 0.97).map(str, na_action="ignore")
            for column in facts.numbers
        }
        for column, text in facts.texts.items():
            changes[column] = rows[column].mask(rng.random(len(rows)) < 0.5, text)
        rows = rows.assign(**changes)
        return rows.assign(**{facts.name: rows[facts.name].mask(rng.random(len(rows)) < 0.1, NEW_NAME)})

    def _settle_interfaces(self):
        """One hospital, where a training patient has every kind of row before their stay.

        Whether silence means none is a fact about a hospital, which any patient's first row may show.
        """
        self.tables["patient"]["hospitalid"] = "56"
        stay = self.stays.patientunitstayid[~self.stays.uniquepid.map(is_held_out)].iloc[0]
        for name in (
            "carePlanGeneral",
            "infusionDrug",
            "intakeOutput",
            "medication",
            "pastHistory",
            "treatment",
        ):
            table, facts = self.tables[name], self.layout.facts[name]
            early = table.drop_duplicates(facts.name).assign(
                patientunitstayid=stay, **dict.fromkeys(facts.times, "-600")
            )
            self.tables[name] = pd.concat([table, early], ignore_index=True)

    def _thinned(self, table, facts):
        """Only what lies near a stay, with short reports, so that builds and embeddings are quick."""
        if "Noted_date" not in table:
            seconds = self._seconds(table[facts.times[0]])
            key = self.layout.stay if self.layout.stay in table else self.layout.patient
            near = table[[key]].assign(seconds=seconds, row=table.index).merge(self.stays, on=key)
            table = table.loc[
                near.row[(near.seconds - near.start).between(-DAY - HOUR, DAY + 6 * HOUR)].unique()
            ]
        return table.assign(**{column: table[column].str[-60:] for column in facts.texts})

    def _some_stored_late(self, table, facts, rng):
        """Part of a coma score, a specimen's type or a weight can then be missing at the landmark."""
        if len(facts.times) == 1:
            return table
        measured, stored = facts.times
        late = self._written(self._seconds(table[measured]) + rng.integers(30 * 60, size=len(table)) * 60)
        return table.assign(**{stored: table[stored].mask(rng.random(len(table)) < 0.3, late)})

    def _of_stay(self, table, stays, column):
        """A column of `stays` for each row of the table, through the row's patient or else its stay."""
        key = self.layout.patient if self.layout.patient in table else self.layout.stay
        return table[key].map(stays.drop_duplicates(key).set_index(key, drop=False)[column])

    def _seconds(self, times):
        if not self.layout.time_shape:
            return pd.to_numeric(times) * 60.0
        # pandas 2 cannot parse years past 2262.
        moments = pc.strptime(pa.array(times, pa.string(), from_pandas=True), self.layout.time_shape, "s")
        return pd.Series(moments.cast(pa.int64()).to_numpy(zero_copy_only=False), times.index)

    def _written(self, seconds):
        whole = seconds.astype("Int64")
        if not self.layout.time_shape:
            return (whole // 60).astype("string")
        moments = pa.array(whole).cast(pa.timestamp("s"))
        return pd.Series(pc.strftime(moments, self.layout.time_shape), seconds.index, "string")


def write_tables(tables, folder):
    folder.mkdir(parents=True)
    for name, table in tables.items():
        csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), folder / f"{name}.csv")
    return folder


def _read(path):
    parsing = csv.ParseOptions(newlines_in_values=True)
    text = dict.fromkeys(csv.open_csv(path, parse_options=parsing).schema.names, pa.string())
    conversion = csv.ConvertOptions(column_types=text, null_values=[""], strings_can_be_null=True)
    return csv.read_csv(path, parse_options=parsing, convert_options=conversion).to_pandas()
