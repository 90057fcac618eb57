"""When vitals and labs are taken, and what they read."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from survhouse.synthetic.patients import DAY, HOUR, Population, Stays, expand
from survhouse.synthetic.physiology import INDEX, LAB_PANELS, LOADING, NAMES, PANEL, in_units

OTHER_TESTS = 150  # the long tail of names that no concept wants


class Instants(NamedTuple):
    """Times of measurement: the stay's row, and minutes from its start."""

    stay: np.ndarray
    minute: np.ndarray

    def at(self, rows: np.ndarray) -> "Instants":
        return Instants(self.stay[rows], self.minute[rows])


class Labs(NamedTuple):
    draws: Instants
    delay: np.ndarray  # per draw: minutes to its results
    draw: np.ndarray  # this and the rest are per result
    test: np.ndarray  # a row of the catalogue
    value: np.ndarray


class Catalogue(NamedTuple):
    """A data set's lab tests: for each code, what it measures."""

    codes: list[str]
    names: list[str]

    def of(self, *names: str) -> np.ndarray:
        return np.isin(self.names, names)


def catalogue(wanted: dict[str, list[str]]) -> Catalogue:
    """The wanted codes, and tests that no concept wants under their own names."""
    unwanted = {name: [name] for name in NAMES if not name.islower()}
    unwanted["Other test"] = [f"Other test {number}" for number in range(1, OTHER_TESTS + 1)]
    pairs = [(code, name) for name, codes in (wanted | unwanted).items() for code in codes]
    return Catalogue([code for code, _ in pairs], [name for _, name in pairs])


def every(minutes: int, start: np.ndarray, end: np.ndarray) -> Instants:
    """Evenly spaced instants in each stay's [start, end)."""
    stay, place = expand((-((start - end) // minutes)).clip(0))
    return Instants(stay, start[stay] + place * minutes)


@dataclass(frozen=True)
class Chunk:
    """Some consecutive stays, with the random numbers that belong to them alone."""

    rng: np.random.Generator
    population: Population
    stays: Stays
    first: int  # how many stays come before these

    def chance(self, share: float | np.ndarray, count: int) -> np.ndarray:
        return self.rng.random(count, np.float32) < share

    def skewed_choice(self, options: int, count: int, power: int = 3) -> np.ndarray:
        """Indices below `options`, the low ones far commoner."""
        return (options * self.rng.random(count) ** power).astype(int)

    def row_ids(self, count: int, most_per_stay: int) -> np.ndarray:
        """Ids that no other chunk uses, given a bound on the chunk's mean rows per stay."""
        return self.first * most_per_stay + np.arange(1, count + 1)

    def course(self, instants: Instants) -> np.ndarray:
        """How far severity has moved from the stay's level: its trend, then the decline before a death."""
        stays, (stay, minute) = self.stays, instants
        phase = minute.astype(np.float32) / (self.population.hazards.landmark_hours * HOUR)
        trend = stays.trend[stay] * (2 * phase - 1).clip(-1, 1)
        # Only after the landmark: earlier, it would reveal more than the true risks know.
        dying = stays.died[stay] & (phase > 1) & (stays.event[stay] - minute < 2 * DAY)
        trend[dying] += 3 * (1 - (stays.event[stay[dying]] - minute[dying]) / (2 * DAY))
        return trend

    def measure(self, instants: Instants, *names: str, outliers: float = 2e-4) -> list[np.ndarray]:
        """Readings of each name. A share are typing slips, a thousand times too large."""
        course, readings = self.course(instants), []
        for name in names:
            i, count = INDEX[name], len(course)
            noise = self.rng.standard_normal(count, np.float32) * (0.45 if PANEL[i] == "vitals" else 0.2)
            value = in_units(name, self.stays.levels[:, i][instants.stay] + LOADING[i] * course + noise)
            slips = self.rng.integers(max(count, 1), size=self.rng.binomial(count, outliers))
            value[slips] = (value[slips] * 1000).round()
            readings.append(value)
        return readings

    def labs(self, tests: Catalogue, others_per_draw: int) -> Labs:
        """Every ordered panel, first known before the landmark, then repeated with any delay."""
        rng, stays, n = self.rng, self.stays, len(self.stays)
        landmark = int(self.population.hazards.landmark_hours * HOUR)
        first = rng.integers(landmark // 30, landmark // 2, n)
        drawn_earlier = self.chance(0.4, n) & (stays.elapsed == 0) & (not self.population.emergency)
        parts, draws = [], 0
        for column, panel in enumerate(LAB_PANELS):
            names = [name for name in NAMES if PANEL[INDEX[name]] == panel and name in tests.names]
            names += ["Other test"] * (others_per_draw - 1) * (panel == "other")
            gap = int(self.population.panels[panel][1] * HOUR)
            start = first - min(gap, DAY) * drawn_earlier * (gap <= DAY)
            instants = every(gap, start, np.where(stays.ordered[:, column], stays.labs_end, start))
            count = len(instants.stay)
            delay = rng.lognormal(4, 0.75, count).astype(int)
            opening = instants.minute == first[instants.stay]
            delay[opening] = delay[opening].clip(max=landmark // 2 - 1)
            values = np.column_stack(self.measure(instants, *names)).ravel()
            codes = np.column_stack([self._codes(tests, name, count) for name in names]).ravel()
            parts.append((*instants, delay, draws + np.arange(count).repeat(len(names)), codes, values))
            draws += count
        stay, minute, delay, draw, test, value = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(((stay << 32) + minute)[draw], kind="stable")
        return Labs(Instants(stay, minute), delay, draw[order], test[order], value[order])

    def _codes(self, tests: Catalogue, name: str, count: int) -> np.ndarray:
        options = tests.names.count(name)
        if options == 1:
            return np.full(count, tests.names.index(name))
        return tests.names.index(name) + self.skewed_choice(options, count, 2 if options > 9 else 8)
