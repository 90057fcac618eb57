"""Treatments that follow the physiology. No data set's layout is known here.

They answer to a stay's measurements and never act on its outcome. Until the landmark they know nothing of
how or when the stay ends, so the true risks stay true. Times are minutes from the stay's start.
"""

from typing import NamedTuple

import numpy as np

from survhouse.synthetic.measurements import Chunk, Instants, every
from survhouse.synthetic.patients import DAY, HOUR, firsts
from survhouse.synthetic.physiology import INDEX, LOADING, in_units

# Each drug's share of patients, and its typical rate: vasopressin's in units/min, the others' in mcg/kg/min.
PRESSORS = {
    "norepinephrine": (0.55, 0.08),
    "phenylephrine": (0.25, 0.8),
    "epinephrine": (0.07, 0.04),
    "dopamine": (0.08, 6),
    "dobutamine": (0.05, 4),
}
SECOND_PRESSOR = {"vasopressin": (1.0, 0.04)}
SEDATIVES = {"propofol": (0.7, 30), "midazolam": (0.15, 0.5), "dexmedetomidine": (0.15, 0.01)}
ANTIBIOTICS = ["Vancomycin", "Piperacillin-Tazobactam", "Cefepime", "Ceftriaxone", "Meropenem"]


class Spans(NamedTuple):
    """In order of stay and time. One that is running when the patient leaves the unit ends then."""

    stay: np.ndarray
    start: np.ndarray
    end: np.ndarray

    def cover(self, instants: Instants) -> np.ndarray:
        """Which of the instants lie in a span."""
        moments = (instants.stay << 32) + instants.minute
        begun, ended = ((self.stay << 32) + minute for minute in (self.start, self.end))
        return np.searchsorted(begun, moments, "right") > np.searchsorted(ended, moments, "right")


class Infusions(NamedTuple):
    """A row for each rate of each drug."""

    stay: np.ndarray
    start: np.ndarray
    end: np.ndarray
    drug: np.ndarray  # its name
    rate: np.ndarray
    stops: np.ndarray  # else the next row takes over at its end


class Volumes(NamedTuple):
    stay: np.ndarray
    minute: np.ndarray
    millilitres: np.ndarray


class Treatments(NamedTuple):
    weight: np.ndarray  # per stay, in kg
    chronic_dialysis: np.ndarray  # per stay
    pressors: Infusions
    sedatives: Infusions
    ventilation: Spans
    noninvasive_ventilation: Spans
    tracheostomies: Instants
    dialysis: Spans
    antibiotics: Infusions  # a row for each course; the rate is doses a day
    cultures: Instants
    fluids: Infusions  # mL/h
    boluses: Volumes
    urine: Volumes  # each since the one before


def entry_delays(chunk: Chunk, count: int) -> np.ndarray:
    """Minutes until a nurse enters a row. About a fifth wait over an hour, and some are entered ahead."""
    return chunk.rng.lognormal(3.1, 1.3, count).astype(int) - 8


def treat(chunk: Chunk, intubated: Spans | None = None) -> Treatments:
    """Give it `chunk.apart()`. `intubated` is ventilation that the layout's other files already show."""
    rng, stays, n = chunk.rng, chunk.stays, len(chunk.stays)
    rounds = _Rounds(chunk)
    stay, minute = rounds.instants
    weight = in_units("weight", stays.levels[:, INDEX["weight"]])
    kidneys = stays.levels[:, INDEX["creatinine"]]
    chronic_dialysis = (kidneys > 1.7)[firsts(stays.person)] & (not chunk.population.emergency)

    shock, uraemia, breathing = rounds.need(map=-1), rounds.need(creatinine=1), rounds.need(spo2=-1)
    ventilated = np.maximum(breathing, rounds.need(gcs_eye=-1)) > (1.7 if intubated else 1.4)
    if intubated:
        ventilated |= intubated.cover(rounds.instants)
    ventilation = rounds.spans(ventilated)
    long = ventilation.end - ventilation.start > 6 * DAY
    dialysed = (uraemia > 2.3) | (chronic_dialysis[stay] & (minute // (4 * HOUR) % 12 == 4))

    fever = rounds.need(temperature=0.8, wbc=0.6)
    febrile = rounds.spans(fever > 0.5)
    earlier = (febrile.start < HOUR) * (stays.elapsed == 0)[febrile.stay] * (not chunk.population.emergency)
    drawn = Instants(febrile.stay, febrile.start - earlier * rng.integers(6 * HOUR, size=len(earlier)))

    bolus = chunk.chance(0.08 * (shock > 0.5), len(stay))
    hours_between = rng.choice([1, 2, 4], n, p=[0.5, 0.35, 0.15])[stay]
    emptied = (minute // HOUR + 1) % hours_between == 0
    flow = np.exp(0.15 - 0.45 * uraemia + rng.normal(0, 0.25, len(stay))) * weight[stay]
    urine = flow * hours_between * np.where(chronic_dialysis[stay], 0.05, 1)
    return Treatments(
        weight=weight,
        chronic_dialysis=chronic_dialysis,
        pressors=_both(
            rounds.infusions(shock > 1.1, PRESSORS, 0.7 * (shock - 1.6), hours=2),
            rounds.infusions(shock > 2.3, SECOND_PRESSOR, 0, hours=12),
        ),
        sedatives=rounds.infusions(ventilated & (rounds.wave() > -0.5), SEDATIVES, rounds.wave(), hours=4),
        ventilation=ventilation,
        noninvasive_ventilation=rounds.spans(~ventilated & (breathing > 1.2)),
        tracheostomies=Instants(ventilation.stay, ventilation.start + 6 * DAY).at(long),
        dialysis=rounds.spans(dialysed),
        antibiotics=rounds.infusions(fever > 0.7, dict.fromkeys(ANTIBIOTICS, (0.2, 3)), 0, hours=96),
        cultures=drawn.at(chunk.chance(0.8, len(earlier))),
        fluids=rounds.infusions(
            shock > -0.7, {"saline": (0.6, 75), "ringers": (0.4, 75)}, shock / 4, hours=8
        ),
        boluses=Volumes(stay[bolus], minute[bolus], rng.choice([250.0, 500.0, 1000.0], bolus.sum())),
        urine=Volumes(stay[emptied], minute[emptied], (urine[emptied] / 5).round() * 5),
    )


class _Rounds:
    """The hourly moments at which treatment is decided."""

    def __init__(self, chunk: Chunk) -> None:
        self.chunk, stays = chunk, chunk.stays
        self.instants = every(HOUR, chunk.rng.integers(1, HOUR, len(stays)), stays.unit_exit)
        stay, minute = self.instants
        self.ends = np.minimum(minute + HOUR, stays.unit_exit[stay])
        self.opens = np.diff(stay, prepend=-1) > 0
        # A second stay could see the decline before a death in the first one's record, so that has none.
        landmark = int(chunk.population.hazards.landmark_hours * HOUR)
        is_last = (stays.labs_end >= stays.event)[stay]
        self.course = chunk.course(Instants(stay, np.where(is_last, minute, minute.clip(max=landmark))))

    def wave(self) -> np.ndarray:
        """A swing over some days, in SDs, which starts and stops treatments."""
        rng, n, (stay, minute) = self.chunk.rng, len(self.chunk.stays), self.instants
        period = rng.uniform(1.5, 6, n) * self.chunk.population.hazards.landmark_hours * HOUR
        return 0.8 * np.sin(2 * np.pi * (minute / period[stay] + rng.random(n)[stay]))

    def need(self, **weights: float) -> np.ndarray:
        """A weighted sum of measurements, in SDs, with a wave. An emergency department treats fewer."""
        levels, stay = self.chunk.stays.levels, self.instants.stay
        need = self.wave() - 0.7 * self.chunk.population.emergency
        for name, weight in weights.items():
            need += weight * (levels[:, INDEX[name]][stay] + LOADING[INDEX[name]] * self.course)
        return need

    def spans(self, on: np.ndarray) -> Spans:
        first, last = self._edges(on)
        return Spans(*self.instants.at(first), self.ends[last])

    def infusions(
        self, on: np.ndarray, drugs: dict[str, tuple[float, float]], log_dose: np.ndarray | float, hours: int
    ) -> Infusions:
        """One of the drugs for each stay, with a new rate every so many hours."""
        stay, minute = self.instants
        first, last = self._edges(on)
        row = np.arange(len(on))
        changed = on & ((row - np.maximum.accumulate(row * first)) % hours == 0)
        ended = last | (on & np.roll(changed, -1))
        shares, typical = np.array(list(drugs.values())).T
        drug = self.chunk.rng.choice(len(drugs), len(self.chunk.stays), p=shares)[stay[changed]]
        rate = (typical[drug] * np.exp(np.broadcast_to(log_dose, len(on))[changed]).round(1)).round(4)
        names = np.array(list(drugs))[drug]
        return Infusions(stay[changed], minute[changed], self.ends[ended], names, rate, last[ended])

    def _edges(self, on: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and last rounds of each unbroken run."""
        continues = on & np.roll(on, 1) & ~self.opens
        return on & ~continues, on & ~np.roll(continues, -1)


def _both(first: Infusions, second: Infusions) -> Infusions:
    order = np.argsort(np.concatenate([first.stay, second.stay]), kind="stable")
    return Infusions(*(np.concatenate(pair)[order] for pair in zip(first, second, strict=True)))
