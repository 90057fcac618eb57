"""Simulate people, their stays and how each ends. No data set's layout is known here."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from survhouse.synthetic.hazards import Hazards
from survhouse.synthetic.physiology import FOLLOWS, INDEX, LAB_PANELS, LOADING, NAMES, PANEL

HOUR, DAY = 60, 1440  # times are in minutes
CONDITIONS = 4  # chronic ones that raise the hazards; history.py has their codes


@dataclass(frozen=True)
class Population:
    hazards: Hazards
    emergency: bool  # an ED visit has triage vitals, no death among its causes, and outlasts its event
    years: tuple[int, int]
    mean_age: float
    admissions_per_person: float
    second_stay_share: float  # of admissions; the stay happens if the patient is still in hospital
    unit_share: float  # of the hospital stay past the landmark; the typical part spent in an ICU
    monitored_share: float
    history_share: float
    report_share: float
    panels: dict[str, tuple[float, float]]  # share of stays with the panel; hours between its draws


@dataclass(frozen=True)
class Stays:
    """One row per stay, ordered by person and time. Durations are minutes from the stay's start."""

    person: np.ndarray
    admission: np.ndarray
    start: np.ndarray
    elapsed: np.ndarray  # since the start of the admission's first stay
    age: np.ndarray
    female: np.ndarray
    severity: np.ndarray
    trend: np.ndarray
    levels: np.ndarray  # (N, measurements), in SDs
    monitored: np.ndarray
    ordered: np.ndarray  # (N, lab panels)
    has_history: np.ndarray
    conditions: np.ndarray  # (N, CONDITIONS)
    imaged: np.ndarray
    finding: np.ndarray  # the first radiology report shows acute disease
    scores: np.ndarray  # (N, 2): acute and chronic
    event: np.ndarray
    cause: np.ndarray
    died: np.ndarray
    unit_exit: np.ndarray
    labs_end: np.ndarray  # the admission's next stay, or its end

    def __len__(self) -> int:
        return len(self.person)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: Self) -> Self:
        names = [field.name for field in fields(self)]
        return type(self)(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in names))


def expand(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For `counts[i]` rows of each i: the i, and the row's place among them."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - np.repeat(counts.cumsum() - counts, counts)


def firsts(group: np.ndarray) -> np.ndarray:
    """For each row of an ascending array, the first row with the same value."""
    return np.searchsorted(group, group)


def sum_before(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """For each row, the sum over the earlier rows of its group."""
    before = values.cumsum() - values
    return before - before[firsts(group)]


def simulate(rng: np.random.Generator, population: Population, count: int) -> Stays:
    """`count` stays, with people and admissions numbered from 0."""
    stays = _admissions(rng, population, people=count)
    stays = stays[sum_before(stays.died, stays.person) == 0][:count]
    stays = replace(stays, admission=np.arange(count))
    return _with_second_stays(rng, population, stays)[:count]


def _admissions(rng: np.random.Generator, population: Population, people: int) -> Stays:
    person, _ = expand(rng.geometric(1 / population.admissions_per_person, people))
    n = len(person)
    age = rng.normal(population.mean_age, 17, people).clip(18, 99).astype(int)[person]
    has_history = (rng.random(people) < population.history_share)[person]
    conditions = (rng.random((people, CONDITIONS)) < 0.18)[person] & has_history[:, None]

    severity, trend = rng.normal(size=(2, n))
    severity -= 0.5 * population.emergency
    own = rng.normal(size=(n, len(NAMES)))[:, FOLLOWS]
    levels = (LOADING * severity[:, None] + np.sqrt(1 - LOADING**2) * own).astype(np.float32)
    monitored = rng.random(n) < population.monitored_share
    shares = np.array([population.panels[panel][0] for panel in LAB_PANELS])
    ordered = rng.logistic(size=(n, len(shares))) < (np.log(shares / (1 - shares)) + 0.5 * severity[:, None])
    imaged = rng.random(n) < population.report_share
    finding = imaged & (severity + rng.normal(size=n) > 0.7)

    # The scores use only what the record shows by the landmark, so that a model can learn them.
    def seen(name: str) -> np.ndarray:
        panel = PANEL[INDEX[name]]
        shown = monitored | population.emergency if panel == "vitals" else ordered[:, LAB_PANELS.index(panel)]
        return levels[:, INDEX[name]] * shown

    low_pressure = np.maximum(-seen("map"), 0)
    acute = (
        0.35 * seen("heart_rate")
        + 0.35 * seen("resp_rate")
        - 0.25 * seen("spo2")
        - 0.1 * seen("map")
        + 0.25 * low_pressure
        + 0.06 * low_pressure * np.maximum(seen("heart_rate"), 0)
        + 0.25 * np.maximum(seen("lactate"), 0)
        + 0.08 * np.abs(seen("wbc"))
        + 0.3 * trend * monitored
        + 0.2 * finding
    )
    chronic = (np.minimum(age, 90) - 60) / 45 + 0.25 * seen("bun") + 0.3 * conditions.sum(axis=1)
    scores = np.column_stack([acute, chronic]).clip(-4, 5)
    event, cause = population.hazards.draw(rng, scores)

    unit_exit = _unit_exit(rng, population, severity, event, cause)
    first_year, last_year = (np.datetime64(str(year), "m") for year in population.years)
    origin = first_year + rng.integers((last_year - first_year).astype(int), size=people)[person]
    until_next = np.maximum(event, unit_exit) + rng.integers(20 * DAY, 400 * DAY, n)
    return Stays(
        person=person,
        admission=np.arange(n),
        start=origin + sum_before(until_next, person),
        elapsed=np.zeros(n, int),
        age=age,
        female=(rng.random(people) < 0.47)[person],
        severity=severity,
        trend=trend.astype(np.float32),
        levels=levels,
        monitored=monitored,
        ordered=ordered,
        has_history=has_history,
        conditions=conditions,
        imaged=imaged,
        finding=finding,
        scores=scores,
        event=event,
        cause=cause,
        died=(cause == 1) & (not population.emergency),
        unit_exit=unit_exit,
        labs_end=np.maximum(event, unit_exit),
    )


def _unit_exit(
    rng: np.random.Generator,
    population: Population,
    severity: np.ndarray,
    event: np.ndarray,
    cause: np.ndarray,
) -> np.ndarray:
    n = len(event)
    if population.emergency:  # those who go home leave sooner than those who wait for a bed
        return event + np.ceil(rng.lognormal(np.log(np.where(cause == 1, 25, 130)), 0.8)).astype(int)
    # Who leaves before the landmark must not depend on the outcome, or being at risk would hint at it.
    landmark = int(population.hazards.landmark_hours * HOUR)
    early = rng.logistic(size=n) - 0.3 * severity > 4 * population.unit_share
    share = rng.beta(0.8, 0.8 / population.unit_share - 0.8, n)
    share[rng.random(n) < np.where(cause == 1, 0.65, 0.12)] = 1
    later = landmark + (share * (event - landmark)).astype(int)
    return np.minimum(np.where(early, rng.triangular(HOUR, landmark, landmark, n).astype(int), later), event)


def _with_second_stays(rng: np.random.Generator, population: Population, stays: Stays) -> Stays:
    """Some patients return to a unit. Both stays share the admission's hazards, clock and outcome."""
    n, step = len(stays), int(population.hazards.step_hours * HOUR)
    # Returns are timed apart from the outcome and on a step's edge, which keeps the true risks exact.
    may_return = rng.random(n) < population.second_stay_share
    back = rng.integers(3, 16, n) * step
    moved_out = back - np.where(rng.random(n) < 0.6, rng.integers(back // 2), 0)
    returns = may_return & (back < stays.event)
    first = replace(
        stays,
        unit_exit=np.where(may_return, np.minimum(moved_out, stays.event), stays.unit_exit),
        labs_end=np.where(returns, back, stays.labs_end),
    )
    left = stays.event - back
    second = replace(
        stays,
        start=stays.start + back,
        elapsed=back,
        event=left,
        unit_exit=_unit_exit(rng, population, stays.severity, left, stays.cause),
        labs_end=left,
    )
    both = first + second[returns]
    return both[np.argsort(both.admission, kind="stable")]
