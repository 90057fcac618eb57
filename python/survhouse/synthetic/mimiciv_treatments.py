"""MIMIC-IV's records of treatment. As in the real files, a row stored at its start already shows its end."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from survhouse.synthetic.measurements import Chunk, Instants, every
from survhouse.synthetic.patients import DAY, HOUR, firsts
from survhouse.synthetic.text import Column, either, join, pick
from survhouse.synthetic.treatments import Infusions, Spans, Treatments, entry_delays, treat

HEADERS = {
    "hosp/microbiologyevents.csv.gz": (
        "microevent_id,subject_id,hadm_id,micro_specimen_id,order_provider_id,chartdate,charttime,spec_itemid,"
        "spec_type_desc,test_seq,storedate,storetime,test_itemid,test_name,org_itemid,org_name,isolate_num,"
        "quantity,ab_itemid,ab_name,dilution_text,dilution_comparison,dilution_value,interpretation,comments"
    ),
    "hosp/pharmacy.csv.gz": (
        "subject_id,hadm_id,pharmacy_id,poe_id,starttime,stoptime,medication,proc_type,status,entertime,"
        "verifiedtime,route,frequency,disp_sched,infusion_type,sliding_scale,lockout_interval,basal_rate,"
        "one_hr_max,doses_per_24_hrs,duration,duration_interval,expiration_value,expiration_unit,"
        "expirationdate,dispensation,fill_quantity"
    ),
    "hosp/services.csv.gz": "subject_id,hadm_id,transfertime,prev_service,curr_service",
    "icu/inputevents.csv.gz": (
        "subject_id,hadm_id,stay_id,caregiver_id,starttime,endtime,storetime,itemid,amount,amountuom,rate,"
        "rateuom,orderid,linkorderid,ordercategoryname,secondaryordercategoryname,"
        "ordercomponenttypedescription,ordercategorydescription,patientweight,totalamount,totalamountuom,"
        "isopenbag,continueinnextdept,statusdescription,originalamount,originalrate"
    ),
    "icu/outputevents.csv.gz": (
        "subject_id,hadm_id,stay_id,caregiver_id,charttime,storetime,itemid,value,valueuom"
    ),
    "icu/procedureevents.csv.gz": (
        "subject_id,hadm_id,stay_id,caregiver_id,starttime,endtime,storetime,itemid,value,valueuom,location,"
        "locationcategory,orderid,linkorderid,ordercategoryname,ordercategorydescription,patientweight,"
        "isopenbag,continueinnextdept,statusdescription,ORIGINALAMOUNT,ORIGINALRATE"
    ),
}
_DRIP = "01-Drips,02-Fluids (Crystalloids),Main order parameter,Continuous Med"
_FLUID = "02-Fluids (Crystalloids),Additive (Crystalloid),Main order parameter,Continuous IV"
_BOLUS = "03-IV Fluid Bolus,,Main order parameter,Bolus"
# The item, its rate's unit, the factor to that unit, the amount's unit, and the amount in an hour at rate 1.
_ITEMS = {
    "norepinephrine": (221906, "mcg/kg/min", 1, "mg", 0.06),
    "phenylephrine": (221749, "mcg/kg/min", 1, "mg", 0.06),
    "epinephrine": (221289, "mcg/kg/min", 1, "mg", 0.06),
    "dopamine": (221662, "mcg/kg/min", 1, "mg", 0.06),
    "dobutamine": (221653, "mcg/kg/min", 1, "mg", 0.06),
    "vasopressin": (222315, "units/hour", 60, "units", 1),
    "propofol": (222168, "mcg/kg/min", 1, "mg", 0.06),
    "midazolam": (221668, "mg/hour", 4.8, "mg", 1),
    "dexmedetomidine": (225150, "mcg/kg/hour", 60, "mcg", 1),
    "saline": (225158, "mL/hour", 1, "ml", 1),
    "ringers": (225828, "mL/hour", 1, "ml", 1),
}
_DEVICE, _MODE, _DIALYSIS_MODE = 226732, 223849, 227290
_FOLEY, _VOID, _IRRIGANT_IN, _IRRIGANT_OUT = 226559, 226560, 227488, 227489
_INVASIVE, _NONINVASIVE, _CONTINUOUS_DIALYSIS = 225792, 225794, 225802
_INTUBATION, _EXTUBATION, _TRACHEOSTOMY = 224385, 227194, 225448


def dictionary() -> pa.Array:
    """Rows of d_items."""
    files = {
        "chartevents": (_DEVICE, _MODE, _DIALYSIS_MODE),
        "inputevents": [item for item, *_ in _ITEMS.values()],
        "outputevents": (_FOLEY, _VOID, _IRRIGANT_IN, _IRRIGANT_OUT),
        "procedureevents": (
            *(_INVASIVE, _NONINVASIVE, _CONTINUOUS_DIALYSIS),
            *(_INTUBATION, _EXTUBATION, _TRACHEOSTOMY),
        ),
    }
    return pa.array(
        [f"{item},Item {item},Item {item},{file},Synthetic,,,," for file in files for item in files[file]]
    )


def tables(
    chunk: Chunk, intubated: Spans, admission_keys: pa.Array, stay_keys: pa.Array
) -> Iterator[tuple[str, pa.Array]]:
    """Give it `chunk.apart()`."""
    caregiver = chunk.rng.integers(1000, 99_999, len(chunk.stays))
    files = _Files(chunk, treat(chunk, intubated), admission_keys, join(stay_keys, caregiver))
    for name, parts in {
        "hosp/microbiologyevents.csv.gz": files.cultures(),
        "hosp/pharmacy.csv.gz": files.orders(),
        "hosp/services.csv.gz": files.services(),
        "icu/chartevents.csv.gz": files.charting(),
        "icu/inputevents.csv.gz": files.inputs(),
        "icu/outputevents.csv.gz": files.outputs(),
        "icu/procedureevents.csv.gz": files.procedures(),
    }.items():
        yield name, pa.concat_arrays(list(parts))


@dataclass(frozen=True)
class _Files:
    chunk: Chunk
    given: Treatments
    admission_keys: pa.Array
    unit_keys: pa.Array  # with the stay and a caregiver

    def charting(self) -> Iterator[pa.Array]:
        chunk, given, stays = self.chunk, self.given, self.chunk.stays
        rounds = every(4 * HOUR, chunk.rng.integers(4 * HOUR, size=len(stays)), stays.unit_exit)
        ventilated = given.ventilation.cover(rounds)
        opened = np.full(len(stays), np.inf)
        np.minimum.at(opened, *given.tracheostomies)
        tube = either(rounds.minute >= opened[rounds.stay], "Tracheostomy tube", "Endotracheal tube")
        unaided = pick(chunk.rng, {"Nasal cannula": 3, "None": 2, "Face tent": 0.3}, len(ventilated))
        device = either(
            ventilated, tube, either(given.noninvasive_ventilation.cover(rounds), "Bipap mask ", unaided)
        )
        yield self._charted(rounds, _DEVICE, device, ",,0")
        mode = pick(chunk.rng, {"CMV/ASSIST/AutoFlow": 1, "CPAP/PSV": 1}, ventilated.sum())
        yield self._charted(rounds.at(ventilated), _MODE, mode, ",,0")
        yield self._charted(rounds.at(given.dialysis.cover(rounds)), _DIALYSIS_MODE, "CVVHDF", ",,0")

    def outputs(self) -> Iterator[pa.Array]:
        chunk, (stay, minute, urine) = self.chunk, self.given.urine
        emptied, n = Instants(stay, minute), len(chunk.stays)
        irrigated = chunk.chance(0.02, n)[stay]
        item = np.where(irrigated, _IRRIGANT_OUT, np.where(chunk.chance(0.8, n)[stay], _FOLEY, _VOID))
        yield self._charted(emptied, item, urine + 200 * irrigated, "ml")
        yield self._charted(emptied.at(irrigated), _IRRIGANT_IN, "200", "ml")

    def inputs(self) -> Iterator[pa.Array]:
        given, (stay, minute, volume) = self.given, self.given.boluses
        for place, (infusions, kind) in enumerate(
            [(given.pressors, _DRIP), (given.sedatives, _DRIP), (given.fluids, _FLUID)]
        ):
            yield self._infused(infusions, kind, self._ids(len(infusions.stay), place))
        order = self._ids(len(stay), 3)
        yield join(
            self._timed(Spans(stay, minute, minute + 1), minute),
            join("225158", volume, "ml,,", order, order, _BOLUS),
            join(given.weight[stay], volume, "ml,0,0,FinishedRunning", volume, volume),
        )

    def procedures(self) -> Iterator[pa.Array]:
        """A process is stored at its last edit, which is most often its end."""
        given, (stay, start, end) = self.given, self.given.ventilation
        processes = [
            (_INVASIVE, "Ventilation", given.ventilation),
            (_NONINVASIVE, "Ventilation", given.noninvasive_ventilation),
            (_CONTINUOUS_DIALYSIS, "Dialysis", given.dialysis),
        ]
        for place, (item, kind, spans) in enumerate(processes):
            edited = np.where(self.chunk.chance(0.75, len(spans.stay)), spans.end, spans.start)
            yield self._procedure(spans, edited, item, "min", f"{kind},ContinuousProcess", place)
        tasks = [
            (_INTUBATION, "Intubation/Extubation", Instants(stay, start).at(start > HOUR)),
            (
                _EXTUBATION,
                "Intubation/Extubation",
                Instants(stay, end).at(end < self.chunk.stays.unit_exit[stay]),
            ),
            (_TRACHEOSTOMY, "Procedures", given.tracheostomies),
        ]
        for place, (item, kind, (owner, minute)) in enumerate(tasks, len(processes)):
            yield self._procedure(
                Spans(owner, minute, minute + 1), minute, item, "None", f"{kind},Task", place
            )

    def orders(self) -> Iterator[pa.Array]:
        chunk, courses, n = self.chunk, self.given.antibiotics, len(self.chunk.stays)
        yield self._ordered(Spans(*courses[:3]), pa.array(courses.drug, pa.string()), "IV", 0)
        stay = chunk.rng.integers(n, size=3 * n)
        start = chunk.rng.integers(chunk.stays.unit_exit[stay])
        for place, (drug, route) in enumerate(
            [
                ("Heparin", "SC"),
                ("Mupirocin Nasal Ointment 2%", "NU"),
                ("Erythromycin 0.5% Ophth Oint", "OU"),
            ],
            1,
        ):
            rows = slice(place - 1, None, 3)
            yield self._ordered(Spans(stay[rows], start[rows], start[rows] + 3 * DAY), drug, route, place)

    def cultures(self) -> Iterator[pa.Array]:
        chunk, n = self.chunk, len(self.chunk.stays)
        screened = Instants(np.arange(n), np.zeros(n, int)).at(chunk.chance(0.5, n))
        specimens = [
            (self.given.cultures, "70012,BLOOD CULTURE", '90201,"Blood Culture, Routine"'),
            (screened, "70091,MRSA SCREEN", "90189,MRSA SCREEN"),
        ]
        for place, ((stay, minute), specimen, test) in enumerate(specimens):
            count, drawn = len(stay), chunk.stays.start[stay] + minute
            stored, number = drawn + chunk.rng.integers(DAY, 6 * DAY, count), self._ids(count, place)
            yield join(
                join(number, self.admission_keys.take(stay), number, ""),
                join(_midnight(drawn), either(chunk.chance(0.06, count), "", drawn), specimen, "1"),
                join(_midnight(stored), stored, test),
                either(chunk.chance(0.15, count), "80023,STAPH AUREUS COAG +,1", ",,"),
                "," * 7,
            )

    def services(self) -> Iterator[pa.Array]:
        """The service on the way to the unit. Some patients move to a surgical one later."""
        chunk, stays = self.chunk, self.chunk.stays
        stay = (stays.elapsed == 0).nonzero()[0]
        service = pick(chunk.rng, {"MED": 5, "CMED": 1.5, "CSURG": 1.5, "SURG": 1.5, "NSURG": 1}, len(stay))
        yield join(self.admission_keys.take(stay), stays.start[stay], "", service)
        minute = chunk.rng.integers(HOUR, 4 * DAY, len(stay))
        moved = chunk.chance(0.2, len(stay)) & (minute < stays.event[stay])
        yield join(self.admission_keys.take(stay), stays.start[stay] + minute, service, "TSURG").filter(moved)

    def _charted(self, instants: Instants, item: int | np.ndarray, *fields: Column) -> pa.Array:
        stay, charted = instants.stay, self.chunk.stays.start[instants.stay] + instants.minute
        stored = charted + entry_delays(self.chunk, len(stay))
        return join(self.unit_keys.take(stay), charted, stored, np.broadcast_to(item, len(stay)), *fields)

    def _timed(self, spans: Spans, edited: np.ndarray) -> pa.Array:
        """The fields up to storetime."""
        stay, origin = spans.stay, self.chunk.stays.start[spans.stay]
        stored = origin + edited + entry_delays(self.chunk, len(stay))
        return join(self.unit_keys.take(stay), origin + spans.start, origin + spans.end, stored)

    def _infused(self, infusions: Infusions, kind: str, order: np.ndarray) -> pa.Array:
        stay, start, end, drug, rate, stops = infusions
        place = (drug[:, None] == np.array(list(_ITEMS))).argmax(axis=1)
        item, unit, factor, amount_unit, hourly = (
            np.array(column)[place] for column in zip(*_ITEMS.values(), strict=True)
        )
        rate, weight = (rate * factor).round(4), self.given.weight[stay]
        amount = (
            rate * hourly * np.where(np.char.count(unit, "/kg/"), weight, 1) * (end - start) / HOUR
        ).round(3)
        edited = np.where(self.chunk.chance(0.8, len(stay)), start, end)
        linked = order[firsts(stops.cumsum() - stops)]
        return join(
            self._timed(Spans(stay, start, end), edited),
            join(item, amount, pa.array(amount_unit, pa.string()), rate, pa.array(unit, pa.string())),
            join(
                order,
                linked,
                kind,
                weight,
                "250,ml,0,0",
                either(stops, "Stopped", "ChangeDose/Rate"),
                "",
                rate,
            ),
        )

    def _procedure(
        self, spans: Spans, edited: np.ndarray, item: int, unit: str, kind: str, place: int
    ) -> pa.Array:
        minutes, order = spans.end - spans.start, self._ids(len(spans.stay), place)
        return join(
            join(self._timed(spans, edited), str(item), minutes, unit, ",", order, order, kind),
            join(self.given.weight[spans.stay], "0,0,FinishedRunning", minutes, "1"),
        )

    def _ordered(self, spans: Spans, drug: Column, route: str, place: int) -> pa.Array:
        count, origin = len(spans.stay), self.chunk.stays.start[spans.stay]
        entered = origin + spans.start + entry_delays(self.chunk, count)
        return join(
            join(self.admission_keys.take(spans.stay), self._ids(count, place), ""),
            join(
                origin + spans.start, origin + spans.end, drug, "Unit Dose,Expired", entered, entered, route
            ),
            "," * 14,
        )

    def _ids(self, count: int, place: int) -> np.ndarray:
        """Ids for one of a file's parts, of which there are at most ten."""
        return 10 * self.chunk.row_ids(count, 200) + place


def _midnight(times: np.ndarray) -> np.ndarray:
    return times.astype("datetime64[D]").astype("datetime64[s]")
