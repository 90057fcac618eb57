"""`state` on invented stays, against the published tables, hand-worked courses and a brute-force version.

Each case is a stay of one build.
"""

import csv
import math
import random
from collections import defaultdict

import pytest

import survhouse
from handmade import rows

# As the papers print them: for each points, the lowest and the highest value that gets them.
SOFA = {
    ("sofa_coagulation", "platelets"): {0: [150], 1: [100, 149], 2: [50, 99], 3: [20, 49], 4: [19]},
    ("sofa_liver", "bilirubin_total"): {0: [1.1], 1: [1.2, 1.9], 2: [2, 5.9], 3: [6, 11.9], 4: [12]},
    ("sofa_circulation", "map"): {0: [70], 1: [69]},
    ("sofa_circulation", "dobutamine_rate"): {2: [0.5, 30]},
    ("sofa_circulation", "dopamine_rate"): {2: [0.5, 5], 3: [5.1, 15], 4: [15.1]},
    ("sofa_circulation", "epinephrine_rate"): {3: [0.01, 0.1], 4: [0.11]},
    ("sofa_circulation", "norepinephrine_rate"): {3: [0.01, 0.1, 0.1000003], 4: [0.11]},
    ("sofa_cns", "gcs_total"): {0: [15], 1: [13, 14], 2: [10, 12], 3: [6, 9], 4: [3, 5]},
    ("sofa_renal", "creatinine"): {0: [1.1], 1: [1.2, 1.9], 2: [2, 3.4], 3: [3.5, 4.9], 4: [5]},
}
WARNINGS = {
    ("news2", "resp_rate"): {3: [8, 25], 1: [9, 11], 0: [12, 20], 2: [21, 24]},
    ("news2", "spo2"): {3: [91], 2: [92, 93], 1: [94, 95], 0: [96]},
    ("news2", "sbp"): {3: [90, 220], 2: [91, 100], 1: [101, 110], 0: [111, 219]},
    ("news2", "heart_rate"): {3: [40, 131], 1: [41, 50, 91, 110], 0: [51, 90], 2: [111, 130]},
    ("news2", "temperature"): {3: [35], 1: [35.1, 36, 38.1, 39], 0: [36.1, 38], 2: [39.1]},
    ("news2", "gcs_total"): {0: [15], 3: [14]},
    ("news2", "o2_flow"): {0: [0], 2: [0.5]},
    ("news2", "fio2"): {0: [21], 2: [22]},
    ("news2", "ventilated"): {2: [1]},
    ("qsofa", "resp_rate"): {0: [21], 1: [22]},
    ("qsofa", "sbp"): {0: [101], 1: [100]},
    ("qsofa", "gcs_total"): {0: [15], 1: [14]},
}
FIRST_DAY = {
    ("saps2", "age"): {0: [39], 7: [40, 59], 12: [60, 69], 15: [70, 74], 16: [75, 79], 18: [80]},
    ("saps2", "heart_rate"): {11: [39], 2: [40, 69], 0: [70, 119], 4: [120, 159], 7: [160]},
    ("saps2", "sbp"): {13: [69], 5: [70, 99], 0: [100, 199], 2: [200]},
    ("saps2", "temperature"): {0: [38.9], 3: [39]},
    ("saps2", "urine_output"): {11: [499], 4: [500, 999], 0: [1000]},
    ("saps2", "bun"): {0: [27], 6: [28, 83], 10: [84]},
    ("saps2", "wbc"): {12: [0.9], 0: [1, 19.9], 3: [20]},
    ("saps2", "potassium"): {3: [2.9, 5], 0: [3, 4.9]},
    ("saps2", "sodium"): {5: [124], 0: [125, 144], 1: [145]},
    ("saps2", "bicarbonate"): {6: [14], 3: [15, 19], 0: [20]},
    ("saps2", "bilirubin_total"): {0: [3.9], 4: [4, 5.9], 9: [6]},
    ("saps2", "gcs_total"): {26: [5], 13: [6, 8], 7: [9, 10], 5: [11, 13], 0: [14, 15]},
    ("saps2", "scheduled_surgery"): {0: [1], 6: [0]},
    ("saps2", "unscheduled_surgery"): {8: [1]},
    ("oasis", "hours_before_unit"): {
        5: [0.16],
        3: [0.17, 4.94],
        0: [4.95, 23.99],
        2: [24, 311.7],
        1: [311.8],
    },
    ("oasis", "age"): {0: [23], 3: [24, 53], 6: [54, 77], 9: [78, 89], 7: [90]},
    ("oasis", "gcs_total"): {10: [7], 4: [8, 13], 3: [14], 0: [15]},
    ("oasis", "heart_rate"): {4: [32], 0: [33, 88], 1: [89, 106], 3: [107, 125], 6: [126]},
    ("oasis", "map"): {4: [20.64], 3: [20.65, 50.99, 143.45], 2: [51, 61.32], 0: [61.33, 143.44]},
    ("oasis", "resp_rate"): {10: [5], 1: [6, 12, 23, 30], 0: [13, 22], 6: [31, 44], 9: [45]},
    ("oasis", "temperature"): {
        3: [33.21],
        4: [33.22, 35.93],
        2: [35.94, 36.39, 36.89, 39.88],
        0: [36.4, 36.88],
        6: [39.89],
    },
    ("oasis", "urine_output"): {10: [670], 5: [671, 1426], 1: [1427, 2543], 0: [2544, 6896], 8: [6897]},
    ("oasis", "ventilated"): {0: [0], 9: [1]},
    ("oasis", "scheduled_surgery"): {0: [1], 6: [0]},
}
STATICS = ("age", "weight", "scheduled_surgery", "unscheduled_surgery", "hours_before_unit")
STAYS = {}  # by name: its facts, and the values expected as {column: {hour: value}}


def stay(name, *facts, hours=100, codes=(), statics=None, **expected):
    """A fact is (hour measured, concept, value), and then the hour known if that is later."""
    statics = {"age": 20} | (statics or {})  # no points for age
    STAYS[name] = {"facts": facts, "hours": hours, "codes": codes, "statics": statics, "expected": expected}


def urine(millilitres, hours):
    return [(hour + 0.5, "urine_output", millilitres) for hour in hours]


for table, hour in [(SOFA, 2), (WARNINGS, 2), (FIRST_DAY, 24)]:
    for (score, concept), bands in table.items():
        for points, value in [(points, value) for points, values in bands.items() for value in values]:
            name, expected = f"{score} for {concept} of {value}", {score: {hour: points}}
            if concept in STATICS:
                stay(name, hours=25, statics={concept: value}, **expected)
            else:
                stay(name, (0.5, concept, value), hours=25, **expected)

for ratio, alone, supported, saps in [
    (400, 0, 0, 6),
    (399, 1, 1, 6),
    (300, 1, 1, 6),
    (299, 2, 2, 6),
    (200, 2, 2, 6),
    (199, 2, 3, 9),
    (100, 2, 3, 9),
    (99, 2, 4, 11),
]:
    gas = [(0.1, "fio2", 50), (0.5, "pao2", ratio / 2)]
    stay(f"ratio {ratio}", *gas, sofa_respiration={1: alone}, saps2={24: 0})
    stay(
        f"ratio {ratio}, ventilated",
        *gas,
        (0, "ventilated", 1),
        sofa_respiration={1: supported},
        saps2={24: saps},
    )
for per_day, points in [(500, 0), (499, 3), (200, 3), (199, 4)]:
    stay(f"{per_day} mL a day", *urine(9, [0]), *urine(per_day, [24]), sofa_renal={24: None, 25: points})
for first, second, stage in [
    (0.9, 1.19, 0),
    (0.9, 1.2, 1),
    (0.4, 0.59, 0),
    (0.4, 0.6, 1),
    (1, 1.99, 1),
    (1, 2, 2),
    (1, 2.99, 2),
    (1, 3, 3),
    (3.6, 3.99, 1),
    (3.7, 4, 3),
    (3.9, 4.1, 0),
]:
    facts = [(0.5, "creatinine", first), (9.5, "creatinine", second)]
    stay(
        f"creatinine {first} to {second}",
        *facts,
        kdigo_creatinine_stage={9: 0, 10: stage},
        kdigo_stage={10: stage},
    )
for millilitres, stages in [
    (50, [0, 0, 0]),
    (49, [1, 2, 2]),
    (30, [1, 2, 2]),
    (29, [1, 2, 3]),
    (0, [1, 3, 3]),
]:
    by_hour = dict(
        zip(
            [6, 7, 12, 13, 24, 25], [None, stages[0], stages[0], stages[1], stages[1], stages[2]], strict=True
        )
    )
    stay(
        f"{millilitres} mL an hour",
        *urine(millilitres, range(25)),
        statics={"weight": 100},
        kdigo_stage=by_hour,
    )
for code, charlson, saps in [
    ("10:I21.4", 1, 0),
    ("9:4280", 1, 0),
    ("10:E119", 1, 0),
    ("10:E1122", 2, 0),
    ("10:K7290", 3, 0),
    ("9:20410", 2, 10),
    ("10:C787", 6, 9),
    ("9:042", 6, 17),
    ("10:C4491", 0, 0),
    ("9:E119", 0, 0),
]:
    stay(f"history of {code}", codes=[code], charlson={0: charlson}, saps2={24: saps})

stay(
    "severe forms replace mild ones",
    codes=["10:C50", "10:C787", "10:K74", "10:K766", "10:N18"],
    charlson={0: 11},
)
stay(
    "no history is not good health", charlson={0: None}, sofa={5: None}, sofa_missing={5: 6}, saps2={23: None}
)
stay(
    "a whole SOFA",  # lungs 3, platelets 2, liver 1, circulation 4, brain 2, kidneys 2
    *[
        (1, "ventilated", 1),
        (1, "fio2", 60),
        (2, "pao2", 90),
        (2, "platelets", 80),
        (2, "bilirubin_total", 1.5),
    ],
    *[(1, "map", 60), (1, "norepinephrine_rate", 0.3), (2, "gcs_total", 11), (2, "creatinine", 2.2)],
    sofa={2: 1, 3: 14},
    sofa_missing={2: 5, 3: 0},
)
stay(
    "a late result counts from when it is known until a day after its draw",
    (2.5, "platelets", 40, 10),
    sofa_coagulation={10: None, 11: 3, 26: 3, 27: None},
)
stay(
    "a first day's result that comes later",
    *[
        (23.9, "bun", 90, 30),
        (24, "sodium", 110),
        (-0.1, "wbc", 30),
        (20, "urine_output", 400),
        (22, "urine_output", 700, 26),
    ],
    saps2={24: 11, 26: 11, 27: 0, 30: 0, 31: 10},
)
stay("an FiO2 that is too old", (0.9, "fio2", 100), (5, "pao2", 100), sofa_respiration={6: None})
stay("an FiO2 from after the gas", (5.1, "fio2", 100), (5, "pao2", 100), sofa_respiration={6: None})
stay(
    "NEWS2 takes the latest, while it is fresh",
    *[(0.5, "heart_rate", 140), (3.5, "heart_rate", 80), (2.5, "heart_rate", 30, 6)],
    news2={1: 3, 4: 0, 7: 0, 15: 0, 16: None},
)
stay(
    "a pressor for under an hour",
    *[(2.2, "norepinephrine_rate", 0.2), (2.8, "norepinephrine_rate", 0)],
    vasopressor={2: 0, 3: 1, 4: 0},
    sofa_circulation={3: None, 4: None},
)
stay(
    "equivalents add up, and a rate expires",
    *[(0.5, "norepinephrine_rate", 0.1), (1.5, "vasopressin_rate", 0.04), (1.5, "phenylephrine_rate", 2)],
    *[(1.5, "dopamine_rate", 5), (1.5, "epinephrine_rate", 0.02), (1.5, "dobutamine_rate", 5)],
    norepinephrine_equivalent={0: 0, 1: 0.1, 2: 0.47, 7: 0.37, 8: 0},
)
stay(
    "a pressor of no known dose",
    (0.5, "vasopressor", 1),
    vasopressor={1: 1},
    norepinephrine_equivalent={1: None},
)
stay("ventilation expires", (1.5, "ventilated", 1), ventilated={1: 0, 2: 1, 15: 1, 16: 0})
stay(
    "volumes add up",
    (1.1, "fluids", 100),
    (1.9, "fluids", 250),
    (0.5, "fluids", 7, 2),
    fluids={1: 0, 2: 350, 3: 7},
)
stay("a rise over more than 48 hours", (0, "creatinine", 1), (48.1, "creatinine", 1.4), kdigo_stage={49: 0})
stay("a rise over 48 hours", (0, "creatinine", 1), (48, "creatinine", 1.4), kdigo_stage={49: 1})
stay("a baseline of over a week ago", (-100, "creatinine", 1), (68.1, "creatinine", 2), kdigo_stage={69: 0})
stay(
    "a baseline that comes late",
    (-100, "creatinine", 1, 80),
    (68, "creatinine", 2),
    kdigo_stage={80: 0, 81: 2},
)
stay("no weight, no urine stage", *urine(0, range(8)), kdigo_stage={8: None})
stay("silence is not anuria", *urine(100, [0]), statics={"weight": 70}, kdigo_stage={30: None})
stay("a weight that comes late", *urine(10, range(12)), (0, "weight", 70, 9.2), kdigo_stage={9: None, 10: 1})
stay("dialysis", (3, "renal_replacement", 1), kdigo_stage={4: 3}, kdigo_creatinine_stage={4: None})
for name, drug, culture, low_platelets, onset in [
    ("the antibiotic is last", 73, 1, 2, 74),
    ("the antibiotic is too late", 73.1, 1, 2, None),
    ("the culture is last", 5, 29, 2, 30),
    ("the culture is too late", 5, 29.1, 2, None),
    ("the rise is last", 5, 6, 29, 30),
    ("the rise is too late", 5, 6, 30, None),
    ("the rise is too early", 75, 76, 2, None),
]:
    facts = [(drug, "antibiotic", 1), (culture, "culture", 1), (low_platelets, "platelets", 90)]
    stay(name, *facts, sepsis3={onset - 1: 0, onset: 1, 100: 1} if onset else {100: 0})
stay(
    "a SOFA that was always high has not risen",
    *[(hour, "platelets", 90) for hour in range(0, 200, 12)],
    *[(150, "antibiotic", 1), (150, "culture", 1)],
    hours=200,
    sepsis3={200: 0},
)
stay(
    "the last row is what was known before the exit",
    *[(30.2, "lactate", 5), (30.3, "lactate", 6, 30.5), (30.2, "platelets", 10, 30.6)],
    hours=30.5,
    lactate={30: None, 31: 5},
    sofa={31: None},
)

generator = random.Random(0)
RANDOM = [f"random {number}" for number in range(20)]
for name in RANDOM:
    measured = [generator.randint(-40, 200) / 4 for _ in range(40)]  # quarters, so that some times tie
    stay(
        name,
        *[
            (hour, concept, generator.randint(1, 30) * scale, hour + generator.choice([0, 0, 0.25, 1, 7, 30]))
            for hour in measured
            for concept, scale in [("lactate", 0.5), ("platelets", 10), ("fluids", 10)]
        ],
        hours=generator.randint(97, 200) / 4,
    )


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("state")
    tables = {
        "stays": [("stay_id", "duration_hours", "event", *STATICS)],
        "measurements": [("stay_id", "hours", "feature", "value", "known_hours")],
        "diagnoses": [("stay_id", "icd_version", "code", "hours")],
    }
    for number, (name, its) in enumerate(STAYS.items()):
        tables["stays"].append((name, its["hours"], number % 2, *map(its["statics"].get, STATICS)))
        tables["measurements"] += [(name, *fact, fact[0])[:5] for fact in its["facts"]]
        tables["diagnoses"] += [(name, *code.split(":"), -5) for code in its["codes"]]
    for table, lines in tables.items():
        with (folder / f"{table}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(lines)
    settings = {"max_horizon_hours": 240, "treatments": True, "scores": True, "static_columns": STATICS}
    survhouse.build(
        "custom",
        folder,
        settings | {"outcome": "criterion", "criterion": "lactate > 14"},
        home=folder / "home",
    )
    return folder / "home"


@pytest.fixture(scope="module")
def state(home):
    by_stay = defaultdict(dict)
    for row in survhouse.sql("custom", "from state", home=home).to_pylist():
        assert row["hour"] not in by_stay[row["stay_id"]]
        by_stay[row["stay_id"]][row["hour"]] = row
    return by_stay


@pytest.mark.parametrize("name", [name for name in STAYS if name not in RANDOM])
def test_by_hand(state, name):
    for column, by_hour in STAYS[name]["expected"].items():
        assert {hour: state[name][hour][column] for hour in by_hour} == pytest.approx(by_hour), column


def known_before(name, concept, hour):
    its = STAYS[name]
    return [fact for fact in its["facts"] if fact[1] == concept and fact[3] < min(hour, its["hours"])]


@pytest.mark.parametrize("name", RANDOM)
def test_against_brute_force(state, home, name):
    end = STAYS[name]["hours"]
    assert sorted(state[name]) == list(range(math.ceil(end) + 1))
    for hour, row in state[name].items():
        assert row["lactate"] == max(known_before(name, "lactate", hour), default=[None] * 3)[2]
        counts = [value for at, _, value, _ in known_before(name, "platelets", hour) if at >= hour - 24]
        assert row["sofa_coagulation"] == (
            sum(min(counts) < cut for cut in (150, 100, 50, 20)) if counts else None
        )

    first = min((hour for hour, row in state[name].items() if (row["lactate"] or 0) > 14), default=None)
    label = rows("custom", home, f"select duration_hours, event from labels where stay_id = '{name}'")
    ending = (end, 2 * (list(STAYS).index(name) % 2))  # the table's own cause 1 competes as cause 2
    assert label == ([ending] if first is None else [(min(first, end), 1)] if first > 24 else [])
    if label:
        windows = f"select sum(value) from windows where feature = 'fluids' and stay_id = '{name}'"
        given = sum(value for _, _, value, known in known_before(name, "fluids", 24) if known >= 0)
        assert rows("custom", home, windows) == [(given,)]


def test_a_window_has_its_worst_score_and_the_last_first_day_score(home):
    query = (
        "select window_index, value from windows where stay_id = 'a whole SOFA' and feature = '{}' order by 1"
    )
    assert rows("custom", home, query.format("sofa"))[0] == (0, 14)
    # Ratio 150 while ventilated 9, GCS 11 5
    assert rows("custom", home, query.format("saps2")) == [(5, 14)]
    assert rows("custom", home, "select value from statics where feature = 'charlson' and value > 6") == [
        (11,)
    ]


def test_published_risks(home):
    risks = dict(rows("custom", home, "select score, risk from comparators where comparator = 'saps2'"))
    assert risks[26] == pytest.approx(0.072, abs=5e-4)
    risks = dict(rows("custom", home, "select score, risk from comparators where comparator = 'oasis'"))
    assert risks[10] == pytest.approx(1 / (1 + math.exp(6.1746 - 1.275)))
