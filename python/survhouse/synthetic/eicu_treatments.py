"""eICU's records of treatment and history. Some hospitals send no infusions or no orders."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from survhouse.synthetic.measurements import Chunk, Instants, every
from survhouse.synthetic.patients import DAY, HOUR, firsts
from survhouse.synthetic.text import Column, either, join, pick, text
from survhouse.synthetic.treatments import Infusions, Spans, Treatments, entry_delays, treat

HEADERS = {
    "admissionDx.csv.gz": (
        "admissiondxid,patientunitstayid,admitdxenteredoffset,admitdxpath,admitdxname,admitdxtext"
    ),
    "apachePatientResult.csv.gz": (
        "apachepatientresultsid,patientunitstayid,physicianspeciality,physicianinterventioncategory,"
        "acutephysiologyscore,apachescore,apacheversion,predictedicumortality,actualicumortality,"
        "predictediculos,actualiculos,predictedhospitalmortality,actualhospitalmortality,predictedhospitallos,"
        "actualhospitallos,preopmi,preopcardiaccath,ptcawithin24h,unabridgedunitlos,unabridgedhosplos,"
        "actualventdays,predventdays,unabridgedactualventdays"
    ),
    "carePlanGeneral.csv.gz": (
        "cplgeneralid,patientunitstayid,activeupondischarge,cplitemoffset,cplgroup,cplitemvalue"
    ),
    "infusionDrug.csv.gz": (
        "infusiondrugid,patientunitstayid,infusionoffset,drugname,drugrate,infusionrate,drugamount,"
        "volumeoffluid,patientweight"
    ),
    "intakeOutput.csv.gz": (
        "intakeoutputid,patientunitstayid,intakeoutputoffset,intaketotal,outputtotal,dialysistotal,nettotal,"
        "intakeoutputentryoffset,cellpath,celllabel,cellvaluenumeric,cellvaluetext"
    ),
    "medication.csv.gz": (
        "medicationid,patientunitstayid,drugorderoffset,drugstartoffset,drugivadmixture,drugordercancelled,"
        "drugname,drughiclseqno,dosage,routeadmin,frequency,loadingdose,prn,drugstopoffset,gtc"
    ),
    "pastHistory.csv.gz": (
        "pasthistoryid,patientunitstayid,pasthistoryoffset,pasthistoryenteredoffset,pasthistorynotetype,"
        "pasthistorypath,pasthistoryvalue,pasthistoryvaluetext"
    ),
    "respiratoryCare.csv.gz": (
        "respcareid,patientunitstayid,respcarestatusoffset,currenthistoryseqnum,airwaytype,airwaysize,"
        "airwayposition,cuffpressure,ventstartoffset,ventendoffset,priorventstartoffset,priorventendoffset,"
        "apneaparams,lowexhmvlimit,hiexhmvlimit,lowexhtvlimit,hipeakpreslimit,lowpeakpreslimit,hirespratelimit,"
        "lowrespratelimit,sighpreslimit,lowironoxlimit,highironoxlimit,meanairwaypreslimit,peeplimit,cpaplimit,"
        "setapneainterval,setapneatv,setapneaippeephigh,setapnearr,setapneapeakflow,setapneainsptime,setapneaie,"
        "setapneafio2"
    ),
    "treatment.csv.gz": "treatmentid,patientunitstayid,treatmentoffset,treatmentstring,activeupondischarge",
}
_HICL = {
    "Vancomycin": 4042,
    "Piperacillin-Tazobactam": 8738,
    "Cefepime": 10132,
    "Ceftriaxone": 3996,
    "Meropenem": 11254,
}
_CONDITIONS = [
    "Cardiovascular (R)/Congestive Heart Failure/CHF",
    "Pulmonary/COPD/COPD  - severe",
    "Hematology/Oncology (R)/Cancer/Metastases/liver",
    "Gastrointestinal (R)/Cirrhosis/varices",
]
_FROM_THEATRE = "Was the patient admitted from the O.R. or went to the O.R. within 4 hours of admission?"


def tables(chunk: Chunk, ids: pa.Array, hospital: np.ndarray) -> Iterator[tuple[str, pa.Array]]:
    """Give it `chunk.apart()`."""
    files = _Files(chunk, treat(chunk), ids, hospital)
    for name, parts in {
        "admissionDx.csv.gz": files.admissions(),
        "apachePatientResult.csv.gz": files.apache(),
        "carePlanGeneral.csv.gz": files.plans(),
        "infusionDrug.csv.gz": files.infusions(),
        "intakeOutput.csv.gz": files.volumes(),
        "medication.csv.gz": files.orders(),
        "pastHistory.csv.gz": files.histories(),
        "respiratoryCare.csv.gz": files.airways(),
        "respiratoryCharting.csv.gz": files.settings(),
        "treatment.csv.gz": files.notes(),
    }.items():
        rows = pa.concat_arrays(list(parts))
        yield name, join(10**10 + chunk.row_ids(len(rows), 2000), rows)


def _during(spans: Spans | Infusions, minutes: int) -> tuple[Instants, np.ndarray]:
    """Evenly spaced instants in each span, and the span of each."""
    span, minute = every(minutes, spans.start, spans.end)
    return Instants(spans.stay[span], minute), span


@dataclass(frozen=True)
class _Files:
    """Each method gives one file's rows, without their ids."""

    chunk: Chunk
    given: Treatments
    ids: pa.Array
    hospital: np.ndarray

    def _rows(self, instants: Instants, *fields: Column) -> pa.Array:
        return join(self.ids.take(instants.stay), instants.minute, *fields)

    def _entered(self, instants: Instants) -> np.ndarray:
        return instants.minute + entry_delays(self.chunk, len(instants.stay))

    def _first_notes(self) -> Instants:
        n = len(self.ids)
        return Instants(np.arange(n), self.chunk.rng.lognormal(3.5, 1.2, n).astype(int))

    def admissions(self) -> Iterator[pa.Array]:
        answers = {f"{_FROM_THEATRE}|No,No,No": 84, "Elective|Yes,Yes,Yes": 14, "Elective|No,No,No": 2}
        shares = np.array(list(answers.values())) / 100
        answer = pa.array(list(answers)).take(self.chunk.rng.choice(3, len(self.ids), p=shares))
        yield self._rows(self._first_notes(), join("admission diagnosis", answer, separator="|"))

    def apache(self) -> Iterator[pa.Array]:
        level = self.chunk.stays.severity + self.chunk.rng.normal(0, 0.6, len(self.ids))
        score = (55 + 20 * level).clip(0).astype(int)
        unscored = self.chunk.chance(0.02, len(score))
        risk = either(unscored, "-1", (1 / (1 + np.exp(2.7 - level.astype(float)))).round(4))
        for version in ("IV", "IVa"):
            yield join(self.ids, ",,", either(unscored, "-1", score), version, ",,,", risk, "," * 10)

    def plans(self) -> Iterator[pa.Array]:
        tube, mask = self.given.ventilation, self.given.noninvasive_ventilation
        stay = np.concatenate([np.arange(len(self.ids)), tube.stay, tube.stay, mask.stay, mask.stay])
        minute = np.concatenate([np.ones(len(self.ids), int), tube.start, tube.end, mask.start, mask.end])
        changes = Instants(stay, minute)
        changes = changes.at(minute < self.chunk.stays.unit_exit[stay])
        plan = either(
            tube.cover(changes),
            "Ventilated - with daily extubation evaluation",
            either(mask.cover(changes), "Non-invasive ventilation", "Spontaneous - adequate"),
        )
        yield join(self.ids.take(changes.stay), "False", changes.minute, "Ventilation", plan)
        stay, minute = self.given.tracheostomies
        yield join(self.ids.take(stay), "False", minute, "Airway,Intubated/trach-acute")

    def airways(self) -> Iterator[pa.Array]:
        tube = self.given.ventilation
        rows = self._rows(Instants(tube.stay, tube.start), "1,Oral ETT,,,", tube.start, "0,0,0", "," * 21)
        yield rows.filter(self.hospital[tube.stay] % 4 == 0)

    def settings(self) -> Iterator[pa.Array]:
        for spans in (self.given.ventilation, self.given.noninvasive_ventilation):
            checks, _ = _during(spans, 4 * HOUR)
            checks = checks.at(self.hospital[checks.stay] % 5 != 4)
            yield self._rows(checks, self._entered(checks), "respFlowSettings,PEEP,5")

    def infusions(self) -> Iterator[pa.Array]:
        for drugs in (self.given.pressors, self.given.sedatives):
            hours, row = _during(drugs, HOUR)
            stop = (drugs.stops & (drugs.end < self.chunk.stays.unit_exit[drugs.stay])).nonzero()[0]
            rate = np.concatenate([drugs.rate[row], np.zeros(len(stop))])
            row = np.concatenate([row, stop])
            hours = Instants(drugs.stay[row], np.concatenate([hours.minute, drugs.end[stop]]))
            # A hospital charts by weight, by the minute, or only the pump's speed.
            habit = np.where(drugs.drug[row] == "vasopressin", 3, self.hospital[hours.stay] % 3)
            unit = pa.array(["(mcg/kg/min)", "(mcg/min)", "(ml/hr)", "(units/min)"]).take(habit)
            rate = rate * np.choose(habit, [1, self.given.weight[hours.stay], 150, 1])
            name = join(pa.array(np.char.capitalize(drugs.drug), pa.string()).take(row), unit, separator=" ")
            yield self._rows(hours, name, rate.round(4), ",,,").filter(self.hospital[hours.stay] % 4 != 3)

    def volumes(self) -> Iterator[pa.Array]:
        hours, row = _during(self.given.fluids, HOUR)
        dialysed, _ = _during(self.given.dialysis, HOUR)
        for path, (stay, minute, millilitres) in {
            "Intake (ml)|Crystalloids (ml)|NS,NS": (*hours, self.given.fluids.rate[row].round()),
            "Intake (ml)|Crystalloids (ml)|LR,LR": self.given.boluses,
            "Output (ml)|Urine,Urine": self.given.urine,
            "Output (ml)|Urine Count,Urine Count": (*self._first_notes(), np.ones(len(self.ids))),
            "Dialysis (ml)|Out,Out": (*dialysed, np.full(len(dialysed.stay), 150.0)),
        }.items():
            charted, cell = Instants(stay, minute), f"flowsheet|Flowsheet Cell Labels|I&O|{path}"
            yield self._rows(charted, "0,0,0,0", self._entered(charted), cell, millilitres, millilitres)

    def orders(self) -> Iterator[pa.Array]:
        courses = self.given.antibiotics
        count = len(courses.stay)
        ordered = Instants(courses.stay, courses.start + self.chunk.rng.integers(-60, 80, count))
        name = either(self.chunk.chance(0.4, count), "", pa.array(courses.drug, pa.string()))
        code = np.array([_HICL[drug] for drug in courses.drug], int)
        route = pick(self.chunk.rng, {"IV": 6, "IVPB": 3, "MISC": 1}, count)
        rows = self._rows(ordered, courses.start, "No,No", name, code, "", route, ",,No", courses.end, "0")
        yield rows.filter(self.hospital[courses.stay] % 5 != 2)

    def histories(self) -> Iterator[pa.Array]:
        """These conditions say nothing of the outcome."""
        notes, person = self._first_notes(), firsts(self.chunk.stays.person)
        n, taken = len(person), self.chunk.chance(0.86, len(person))
        dialysis = "Organ Systems/Renal  (R)/Renal Failure/renal failure - hemodialysis"
        for path, has in {
            "Past History Obtain Options/Performed": taken,
            dialysis: self.given.chronic_dialysis,
            **{f"Organ Systems/{path}": self.chunk.chance(0.1, n)[person] for path in _CONDITIONS},
        }.items():
            value, path = path.rpartition("/")[2], f"notes/Progress Notes/Past History/{path}"
            yield self._rows(notes, text(notes.minute + 5), "Admission", path, value, value).filter(
                has & taken
            )

    def notes(self) -> Iterator[pa.Array]:
        yield self._rows(self._first_notes(), "gastrointestinal|medications|stress ulcer prophylaxis,False")
        yield self._rows(_during(self.given.dialysis, DAY)[0], "renal|dialysis|hemodialysis,False")
        shocked, _ = _during(self.given.pressors, DAY)
        shocked = shocked.at(self.chunk.chance(0.1, len(shocked.stay)))
        yield self._rows(shocked, "cardiovascular|shock|vasopressors,False")
