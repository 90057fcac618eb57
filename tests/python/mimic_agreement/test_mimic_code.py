"""`state` beside mimic-code's results on the real MIMIC-IV demo. docs/concepts.md explains the rules.

Each concept is worked out a second time from the raw files, in plain Python that takes a set of named rules.
With none it must give mimic-code's value in every case, and with all of them ours. So every difference is due
to those rules. `pytest -s` prints the figures of the manual.
"""

from collections import Counter

import pytest

import survhouse
from mimic_agreement import first_day_rules as first_day
from mimic_agreement import score_rules as scores
from mimic_agreement import treatment_rules as treatments
from mimic_agreement.demo_stays import DAY, HOUR, load
from survhouse.warehouse.connection import connect


def standing(rows, hour):
    return [row for row in rows if row.end is not None and row.start < hour * HOUR <= row.end]


def their_dose(stay, hour):
    return max(
        (float(row.value) for row in standing(stay.theirs["norepinephrine_equivalent_dose"], hour)), default=0
    )


def their_ventilation(stay, hour):
    return any(row.status == "InvasiveVent" for row in standing(stay.theirs["ventilation"], hour))


def their_dialysis(stay, _):
    times = [row.measured for row in stay.theirs["rrt"] if row.dialysis_active and row.measured < stay.end]
    return min(times) // HOUR + 1 if times else None


def their_urine(stay, hour):
    return sum(row.value for row in stay.theirs["urine_output"] if 0 < hour * HOUR - row.measured <= DAY)


def their_sofa(part):
    return lambda stay, hour: getattr(scores.their_sofa_row(stay, hour), f"{part}_24hours")


def their_stage(column):
    def highest(stay, _):
        rows = [
            row
            for row in stay.theirs["kdigo_stages"]
            if row.measured is not None and 0 <= row.measured <= stay.end
        ]
        return max((getattr(row, column) or 0 for row in rows), default=0)

    return highest


def their_charlson(stay, _):
    return next(
        row.charlson_comorbidity_index for row in stay.theirs["charlson"] if row.hadm_id == stay.hadm_id
    )


def ours(name, stay, case):
    values = [getattr(row, name) for row in stay.ours]
    if name == "urine_output":
        return sum(filter(None, values[case - 23 : case + 1]))
    if case == "first":
        return next((hour for hour, value in enumerate(values) if value), None)
    if case == "on arrival":
        return values[0]
    return max(filter(None, values), default=0) if case in ("highest", "ever") else values[case] or 0


PRESSORS = ["stored late", "rate held", "shown once"]
GASES = ["charted FiO2", "hourly readings", "our ventilation"]
LABS = ["window", "stored late", "labs by person", "bounded results"]
VITALS = ["ranges", "each value"]
CIRCULATION = [*VITALS, "for an hour", "our rates"]
CREATININE = ["stored late", "before the unit", "exact edges"]
ORDERS = ["systemic drugs", "named by the pharmacy"]
FIRST_DAY = [
    "window",
    "stored late",
    *VITALS,
    "more items",
    "whole GCS",
    "service on arrival",
    "same-day surgery",
]
CONCEPTS = {  # the second implementation, mimic-code's value, and the rules
    "vasopressor": (treatments.vasopressor, lambda stay, hour: their_dose(stay, hour) > 0, PRESSORS),
    "norepinephrine_equivalent": (treatments.equivalent_dose, their_dose, [*PRESSORS, "rate rounded"]),
    "ventilated": (
        treatments.ventilated,
        their_ventilation,
        ["carried forward", "every device", "procedures", "pressure support", "stored late", "shown once"],
    ),
    "renal_replacement": (treatments.dialysis_start, their_dialysis, ["stored late"]),
    "urine_output": (treatments.daily_urine, their_urine, ["stored late"]),
    "antibiotic": (
        treatments.antibiotic,
        lambda stay, hour: bool(standing(stay.theirs["antibiotic"], hour)),
        [*ORDERS, "stored late", "shown once"],
    ),
    "sofa_respiration": (
        scores.sofa_respiration,
        their_sofa("respiration"),
        ["window", "stored late", *GASES],
    ),
    "sofa_coagulation": (scores.sofa_coagulation, their_sofa("coagulation"), LABS),
    "sofa_liver": (scores.sofa_liver, their_sofa("liver"), LABS),
    "sofa_circulation": (scores.sofa_circulation, their_sofa("cardiovascular"), ["window", *CIRCULATION]),
    "sofa_cns": (scores.sofa_cns, their_sofa("cns"), ["window", "whole GCS"]),
    "sofa_renal": (scores.sofa_renal, their_sofa("renal"), [*LABS, "urine stretches"]),
    "sofa": (scores.sofa, their_sofa("sofa"), [*LABS, *GASES, *CIRCULATION, "whole GCS", "urine stretches"]),
    "kdigo_creatinine_stage": (scores.creatinine_stage, their_stage("aki_stage_creat"), CREATININE),
    "kdigo_stage": (
        scores.kdigo_stage,
        their_stage("aki_stage"),
        ["urine stretches", *CREATININE, "last known weight", "any dialysis"],
    ),
    "sepsis3": (
        scores.sepsis3,
        lambda stay, _: any(row.sepsis3 for row in stay.theirs["sepsis3"]),
        [
            "no screens",
            *ORDERS,
            "cancelled orders",
            "before the unit",
            "every pair",
            "stored late",
            "our SOFA",
            "rise in SOFA",
        ],
    ),
    "saps2": (
        first_day.saps2,
        lambda stay, _: stay.theirs["sapsii"][0].sapsii,
        [*FIRST_DAY, *GASES, "bounded results", "earlier admissions"],
    ),
    "oasis": (
        first_day.oasis,
        lambda stay, _: stay.theirs["oasis"][0].oasis,
        [*FIRST_DAY, "our ventilation", "worst band"],
    ),
    "charlson": (scores.charlson, their_charlson, ["no points for age", "earlier admissions"]),
}


@pytest.fixture(scope="module")
def stays(real_data, tmp_path_factory):
    home = tmp_path_factory.mktemp("mimic_code")
    survhouse.build(
        "mimiciv", real_data / "mimic-iv-demo-more", {"treatments": True, "scores": True}, home=home
    )
    with connect("mimiciv", home) as con:
        return load(real_data, con)


def is_same(one, other):
    """To mimic-code's four decimals."""
    return one == other or (None not in (one, other) and abs(one - other) < 0.0001)


@pytest.mark.parametrize("name", CONCEPTS)
def test_named_rules_explain_every_difference(stays, name):
    work_out, theirs, rules = CONCEPTS[name]
    not_theirs, not_ours, reasons, equal = [], [], Counter(), []
    for stay in stays:
        steps = [work_out(stay, frozenset(rules[:n])) for n in range(len(rules) + 1)]
        for case in steps[0]:
            values = [step[case] for step in steps]
            if not is_same(values[0], theirs(stay, case)):
                not_theirs.append((stay.stay_id, case, values[0], theirs(stay, case)))
            if not is_same(values[-1], ours(name, stay, case)):
                not_ours.append((stay.stay_id, case, values[-1], ours(name, stay, case)))
            equal.append(is_same(values[0], values[-1]))
            if not equal[-1]:
                reasons.update(
                    rule for rule, a, b in zip(rules, values, values[1:], strict=False) if not is_same(a, b)
                )
    because = ", ".join(f"{rule} {n:,}" for rule, n in reasons.most_common())
    print(f"\n| `{name}` | {len(equal):,} | {sum(equal) / len(equal):.1%} | {because} |")
    assert len(equal) > 100
    assert (not_theirs, not_ours) == ([], [])
