"""MIMIC-IV's two large files, chartevents and labevents, and their dictionaries."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa

from survhouse.synthetic.measurements import Catalogue, Chunk, Instants, catalogue, every
from survhouse.synthetic.patients import HOUR, expand
from survhouse.synthetic.physiology import INDEX, PANEL, UNIT, reference_ranges, source_codes
from survhouse.synthetic.text import Column, either, join, text, words

_FAHRENHEIT, _CELSIUS = "223761", "223762"
_GCS_WORDS = {
    "gcs_eye": ["None", "To Pain", "To Speech", "Spontaneously"],
    "gcs_verbal": ["No Response", "Incomprehensible sounds", "Inappropriate Words", "Confused", "Oriented"],
    "gcs_motor": [
        *("No response", "Abnormal extension", "Abnormal Flexion"),
        *("Flex-withdraws", "Localizes Pain", "Obeys Commands"),
    ],
}
# Invented items, which no concept wants. Each has a few values.
_OTHER_ITEMS, _VALUES_PER_ITEM = np.arange(230_500, 231_800), 4
_OTHER_WORDS = [
    "Normal",
    "Within normal limits",
    "Patient Verbalized",
    "Clear, no distress",
    "Yes",
    "Sinus rhythm",
]
_FIRST_OTHER_LAB = 51_400


@cache
def _other_chart_values() -> pa.Array:
    """The fields from itemid on, for each value of each unwanted item."""
    rng = np.random.default_rng(0)
    item = _OTHER_ITEMS.repeat(_VALUES_PER_ITEM)
    number = rng.integers(150, size=len(item))
    phrase = words(_OTHER_WORDS).take(rng.integers(len(_OTHER_WORDS), size=len(item)))
    return join(item, either(item % 11 < 3, join(number, number, "mmHg"), join(phrase, ",")), "0")


def chart_events(chunk: Chunk, stay_keys: pa.Array) -> pa.Array:
    """Hourly rounds of vitals, a full assessment every fourth hour, and five unwanted rows to each wanted."""
    rng, stays, n = chunk.rng, chunk.stays, len(chunk.stays)
    first_round = -stays.start.astype(int) % HOUR - HOUR * chunk.chance(0.1, n) * (stays.elapsed == 0)
    rounds = every(HOUR, first_round, stays.unit_exit * stays.monitored)
    count, since_first = len(rounds.stay), (rounds.minute - first_round[rounds.stay]) // HOUR
    assessed = since_first % 4 == 0
    charted = stays.start[rounds.stay] + rounds.minute
    stored = charted + rng.lognormal(2.7, 1.1, count).astype(int) - 5
    caregiver = rng.integers(1000, 99_999, count)[np.arange(count) - since_first % 12]
    heads = join(stay_keys.take(rounds.stay), caregiver, charted, stored)

    wanted_rounds, wanted = zip(*_wanted_chart_values(chunk, rounds, since_first), strict=True)
    other_round, place = expand(rng.poisson(np.where(assessed, 125, 17)))
    # A stay's flowsheet lists much the same items at each round.
    flowsheet = chunk.skewed_choice(len(_OTHER_ITEMS) - 400, n)[rounds.stay]
    other = (flowsheet[other_round] + 2 * place.clip(max=199)) * _VALUES_PER_ITEM
    other += rng.integers(2 * _VALUES_PER_ITEM, size=len(other), dtype=np.int8)

    tails = pa.concat_arrays([_other_chart_values(), *wanted])
    row_round = np.concatenate([*wanted_rounds, other_round])
    tail = np.concatenate([np.arange(len(_other_chart_values()), len(tails)), other])
    order = np.argsort(row_round, kind="stable")
    return join(heads.take(row_round[order]), tails.take(tail[order]))


def _wanted_chart_values(
    chunk: Chunk, rounds: Instants, since_first: np.ndarray
) -> Iterator[tuple[np.ndarray, pa.Array]]:
    """For each concept, the rounds at which it is charted and the fields from itemid on."""
    stays, count = chunk.stays, len(rounds.stay)
    codes = source_codes("mimiciv", "chartevents")
    hourly, assessed = chunk.chance(0.98, count), since_first % 4 == 0
    intubated = (stays.severity + chunk.rng.normal(size=len(stays)) > 0.7)[rounds.stay] & (since_first < 96)
    pressure_source = chunk.rng.choice(3, len(stays), p=[0.6, 0.37, 0.03])[rounds.stay]
    schedule = {
        **dict.fromkeys(("heart_rate", "resp_rate", "spo2", "sbp", "dbp", "map"), hourly),
        **dict.fromkeys(("temperature", *_GCS_WORDS), assessed),
        "fio2": assessed & intubated,
        "o2_flow": assessed & ~intubated & chunk.chance(0.5, count),
        "glucose": assessed & chunk.chance(0.5, count),
        "weight": (since_first % 24 == 0) & chunk.chance(0.9, count),
        "height": (since_first == 0) & chunk.chance(0.5, count),
    }
    for name, taken in schedule.items():
        rows = taken.nonzero()[0]
        (value,) = chunk.measure(rounds.at(rows), name, outliers=0 if name in _GCS_WORDS else 2e-4)
        source = pressure_source[rows] if name in ("sbp", "dbp", "map") else chunk.chance(0.1, len(rows))
        item = words(codes[name]).take(source.astype(int) % len(codes[name]))
        unit: Column = UNIT[INDEX[name]]
        if name == "temperature":  # mostly Fahrenheit, which is at times typed under the Celsius item
            value = np.where(source & chunk.chance(0.97, len(rows)), value, (value * 1.8 + 32).round(1))
            item, unit = either(source, _CELSIUS, _FAHRENHEIT), either(source, "°C", "°F")
        if name == "fio2":
            value = np.where(chunk.chance(0.01, len(rows)), value / 100, value)
        shown = words(_GCS_WORDS[name]).take(value.astype(int) - 1) if name in _GCS_WORDS else text(value)
        if name == "gcs_verbal":
            shown, value = (
                either(intubated[rows], "No Response-ETT", shown),
                np.where(intubated[rows], 1, value),
            )
        yield rows, join(item, shown, value, unit, "0")


def chart_dictionary() -> pa.Array:
    items = [(code, name) for name, codes in source_codes("mimiciv", "chartevents").items() for code in codes]
    items += [(str(item), f"Other item {item}") for item in _OTHER_ITEMS]
    item, label = map(words, zip(*items, strict=True))
    return join(item, label, label, "chartevents,Synthetic,,Numeric,,")


@cache
def _lab_tests() -> tuple[Catalogue, pa.Array]:
    """The catalogue, and each test's itemid: an invented one if no concept wants it."""
    tests = catalogue(source_codes("mimiciv", "labevents"))
    items = [code if code.isdigit() else str(_FIRST_OTHER_LAB + i) for i, code in enumerate(tests.codes)]
    return tests, words(items)


def lab_events(chunk: Chunk, subject: pa.Array, keys: pa.Array) -> pa.Array:
    tests, items = _lab_tests()
    labs = chunk.labs(tests, others_per_draw=6)
    (visit, minute), test, value = labs.draws, labs.test, labs.value
    draws, count = len(visit), len(test)
    charted = chunk.stays.start[visit] + minute
    # Labs taken before the stay, as in the emergency department, have no admission.
    who = either(minute < 0, join(subject, "").take(visit), keys.take(visit))
    specimen = join(who, chunk.row_ids(draws, 2000) * 7_368_787 % 2_000_000_000)
    times = join("", charted, either(chunk.chance(0.01, draws), "", charted + labs.delay))

    venous = chunk.chance(0.3, draws)[labs.draw]
    value = np.where(tests.of("pao2")[test] & venous, (value * 0.35).round(), value)
    low, high = reference_ranges(tests.names)
    abnormal = (value < low[test]) | (value > high[test])
    plain, masked, bounded, sample_type = range(4)
    form = np.select(
        [
            tests.of("specimen_type")[test],
            tests.of("troponin_t")[test] & (value < 0.02),
            chunk.chance(0.06, count),
        ],
        [sample_type + venous, bounded, masked],
        plain,
    )
    number = text(np.where(form <= masked, value, np.nan))
    shown = either(form == plain, number, words(["", "___", "<0.02", "ART.", "VEN."]).take(form))
    ranges = join(words([UNIT[INDEX[name]] for name in tests.names]), low, high)
    endings = [
        f"{flag},{priority},{comment}"
        for comment in ("", '"Checked by a second run. If the value is unexpected, send a new sample."')
        for priority in ("ROUTINE", "STAT")
        for flag in ("", "abnormal")
    ]
    ending = abnormal + 2 * chunk.chance(0.45, draws)[labs.draw] + 4 * chunk.chance(0.15, count)
    return join(
        chunk.row_ids(count, 4000),
        specimen.take(labs.draw),
        items.take(test),
        times.take(labs.draw),
        shown,
        number,
        ranges.take(test),
        pa.array(endings).take(ending),
    )


def lab_dictionary() -> pa.Array:
    tests, items = _lab_tests()
    labels = [name if code.isdigit() else code for code, name in zip(*tests, strict=True)]
    fluid = either(tests.of("Glucose: urine (UA)"), "Urine", "Blood")
    return join(items, words(labels), fluid, words([PANEL[INDEX[name]].title() for name in tests.names]))
