"""Scores worked out a second time. With no rules they are mimic-code's; with all, ours."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cache
from statistics import mean

from mimic_agreement import treatment_rules as treatments
from mimic_agreement.demo_stays import DAY, HOUR
from mimic_agreement.treatment_rules import known

VITALS = {
    "heart_rate": ([220045], (0, 300), (10, 300)),
    "resp_rate": ([220210, 224690], (0, 70), (1, 80)),
    "sbp": ([220179, 220050, 225309], (0, 400), (20, 350)),
    "map": ([220181, 220052, 225312], (0, 300), (10, 300)),
    "temperature": ([223761, 223762], (10, 50), (25, 45)),
}
LABS = {"creatinine": 50912, "bilirubin": 50885, "platelets": 51265, "bun": 51006, "wbc": 51301}
LABS |= {"bicarbonate": 50882, "potassium": 50971, "sodium": 50983}
MORE_ITEMS = {"potassium": [50822], "sodium": [50824], "temperature": [226329, 227632, 227634]}


def points(value, *scale):
    """`scale` alternates points and cut-offs. A cut-off belongs to the higher band."""
    return scale[::2][bisect_right(scale[1::2], value)]


def worst(values, *scale):
    return max((points(value, *scale) for value in values), default=0)


@cache
def measured(stay, name, rules):
    """(measured, known, value) for each value of a vital sign, a lab or the GCS."""
    if name == "gcs":
        return gcs(stay, rules)
    if name in VITALS:
        return vital(stay, name, rules)
    rows = stay.items(LABS[name], *more_items(name, rules))
    values = [(row.measured, known(row, rules), lab_value(row, rules)) for row in rows]
    return [value for value in values if value[2] is not None]


def more_items(name, rules):
    return MORE_ITEMS.get(name, []) if "more items" in rules else []


def lab_value(row, rules):
    bound = re.match(r"[<>]=?\s*([0-9]*\.?[0-9]+)", row.text or row.comments or "")
    return float(bound[1]) if row.value is None and bound and "bounded results" in rules else row.value


def vital(stay, name, rules):
    items, their_range, (low, high) = VITALS[name]
    at_once = defaultdict(list)
    for row in stay.items(*items, *more_items(name, rules)):
        is_fahrenheit = name == "temperature" and (
            row.value >= 77 if "ranges" in rules else row.itemid == 223761
        )
        value = (row.value - 32) / 1.8 if is_fahrenheit else row.value
        if low <= value <= high if "ranges" in rules else their_range[0] < value < their_range[1]:
            at_once[row.measured].append(value)
    if "each value" in rules:
        return [(time, time, value) for time, values in at_once.items() for value in values]
    return [(time, time, round(mean(values), 2)) for time, values in at_once.items()]


def gcs(stay, rules):
    if "whole GCS" not in rules:
        return [(row.measured, row.known, row.value) for row in stay.theirs["gcs"]]
    parts = defaultdict(list)
    for row in stay.items(220739, 223900, 223901):
        if row.text != "No Response-ETT":
            parts[row.measured].append(row.value)
    return [(time, time, sum(values)) for time, values in parts.items() if len(values) == 3]


def within(values, start, end, rules):
    """Our spans hold their start, and mimic-code's their end."""
    start, end = (start, end) if "window" in rules else (start + 1, end + 1)
    return [value for time, since, value in values if start <= time < end and since < end]


@cache
def pf_ratios(stay, rules):
    """(measured, known, (ratio, is_supported)) for each arterial gas that has an FiO2."""
    arterial = {row.specimen_id: row for row in stay.items(52033) if row.text == "ART."}
    stated = {row.specimen_id: row.value for row in stay.items(50816) if row.value and 20 < row.value <= 100}
    oxygen = [(row.measured, 100 * row.value if row.value <= 1 else row.value) for row in stay.items(223835)]
    oxygen = [(time, value) for time, value in oxygen if 21 <= value <= 100]
    gases = [
        (
            row.measured,
            max(known(row, rules), known(arterial[row.specimen_id], rules)),
            row.value,
            row.specimen_id,
        )
        for row in stay.items(50821)
        if row.value and row.specimen_id in arterial and -DAY <= row.measured <= stay.end + DAY
    ]
    if "hourly readings" in rules:
        oxygen = list({time // HOUR: (time, value) for time, value in oxygen}.values())
        hours = defaultdict(list)
        for gas in gases:
            hours[gas[0] // HOUR, gas[1] // HOUR].append(gas)
        gases = [(*hour[-1][:2], min(gas[2] for gas in hour), hour[-1][3]) for hour in hours.values()]
    ratios = []
    for time, since, pao2, specimen in gases:
        fio2 = [value for charted, value in oxygen if time - 4 * HOUR <= charted <= time]
        fio2 += [stated[specimen]] if specimen in stated and "charted FiO2" not in rules else []
        if fio2:
            ratios.append((time, since, (round(100 * pao2 / fio2[-1], 6), is_supported(stay, time, rules))))
    return ratios


def is_supported(stay, time, rules):
    if "our ventilation" not in rules:
        return any(
            row.start <= time <= row.end for row in stay.theirs["ventilation"] if row.status == "InvasiveVent"
        )
    row = stay.ours[time // HOUR + 1] if 0 <= time // HOUR + 1 < len(stay.ours) else None
    return bool(row and (row.ventilated or row.noninvasive_ventilation))


def their_sofa_row(stay, hour):
    """That of the last clock hour that has struck."""
    return next((row for row in stay.theirs["sofa"] if 0 <= hour * HOUR - row.end < HOUR), None)


def sofa_part(part):
    def by_day(stay, rules):
        ends = {hour: their_sofa_row(stay, hour) for hour in stay.days}
        ends = {hour: hour * HOUR if "window" in rules else row.end for hour, row in ends.items() if row}
        return {hour: part(stay, end, rules) for hour, end in ends.items()}

    return by_day


def last_day(stay, name, end, rules):
    values = measured(stay, name, rules)
    if name in LABS and "labs by person" not in rules:
        its_own = {row.measured for row in stay.items(LABS[name]) if row.hadm_id == stay.hadm_id}
        values = [value for value in values if value[0] in its_own]
    return within(values, end - DAY, end, rules)


@sofa_part
def sofa_respiration(stay, end, rules):
    ratios = within(pf_ratios(stay, rules), end - DAY, end, rules)
    limited = [ratio if supported else max(ratio, 200) for ratio, supported in ratios]
    return worst(limited, 4, 100, 3, 200, 2, 300, 1, 400, 0)


@sofa_part
def sofa_coagulation(stay, end, rules):
    return worst(last_day(stay, "platelets", end, rules), 4, 20, 3, 50, 2, 100, 1, 150, 0)


@sofa_part
def sofa_liver(stay, end, rules):
    return worst(last_day(stay, "bilirubin", end, rules), 0, 1.2, 1, 2, 2, 6, 3, 12, 4)


@sofa_part
def sofa_cns(stay, end, rules):
    return worst(last_day(stay, "gcs", end, rules), 4, 6, 3, 10, 2, 13, 1, 15, 0)


DRUG_POINTS = {
    treatments.NOREPINEPHRINE: ("norepinephrine_rate", lambda rate: 3 + (rate > 0.1)),
    treatments.EPINEPHRINE: ("epinephrine_rate", lambda rate: 3 + (rate > 0.1)),
    treatments.DOPAMINE: ("dopamine_rate", lambda rate: 2 + (rate > 5) + (rate > 15)),
    treatments.DOBUTAMINE: ("dobutamine_rate", lambda rate: 2),
}


@sofa_part
def sofa_circulation(stay, end, rules):
    found = [worst(last_day(stay, "map", end, rules), 1, 70, 0)]
    for drug, (column, points_of) in DRUG_POINTS.items():

        def rate(time, drug=drug, column=column):
            if "our rates" in rules:
                return getattr(stay.ours[time // HOUR], column)
            return max((row.value for row in stay.raw[drug] if row.measured < time <= row.end), default=0)

        for time in range(end, end - DAY, -HOUR):
            if rate(time) and ("for an hour" not in rules or rate(time - HOUR)):
                found.append(points_of(rate(time)))
    return max(found)


@cache
def stretches(stay, hours, rules):
    """(measured, known, (mL, hours)) for the urine of the stretch that ends at each record."""
    volumes = defaultdict(float)
    for time, since, volume in treatments.urine(stay, rules):
        if since < stay.end or "stored late" not in rules:
            volumes[since // HOUR, time] += volume
    times, totals, sinces = [], [0], []
    for (since, time), volume in sorted(volumes.items()):
        (
            times.append(max([time, *times[-1:]])),
            totals.append(totals[-1] + volume),
            sinces.append(since * HOUR),
        )
    found = []
    for last, time in enumerate(times):
        if "urine stretches" in rules:
            before = bisect_right(times, time - hours * HOUR) - 1
            if before < 0 or time - times[before] > (hours + 24) * HOUR:
                continue
            start = times[before]
        else:
            # mimic-code takes each record of a span closed at both ends, with the time since the one before.
            before = bisect_right(times, time - hours * HOUR - 1) - 1
            start = times[before] if before >= 0 else None
        found.append((time, max(time, sinces[last]), (totals[last + 1] - totals[before + 1], start)))
    return found


@sofa_part
def sofa_renal(stay, end, rules):
    daily = []
    if "urine stretches" in rules:
        daily = [
            (time, since, DAY * mL / (time - start))
            for time, since, (mL, start) in stretches(stay, 24, rules)
        ]
    elif first_pulse := stay.items(220045)[:1]:
        hours = {}
        for time, since, (mL, start) in stretches(stay, 23, rules):
            span = time - (first_pulse[0].measured if start is None else start)
            if 22 * HOUR <= span <= 30 * HOUR:  # and the best of each clock hour
                key = (time + stay.clock - 1) // HOUR
                hours[key] = max(
                    hours.get(key, (0, 0, -1e9)), (time, since, DAY * mL / span), key=lambda row: row[2]
                )
        daily = list(hours.values())
    return max(
        worst(last_day(stay, "creatinine", end, rules), 0, 1.2, 1, 2, 2, 3.5, 3, 5, 4),
        worst([round(mL, 6) for mL in within(daily, end - DAY, end, rules)], 4, 200, 3, 500, 0),
    )


def sofa(stay, rules):
    parts = [sofa_respiration, sofa_coagulation, sofa_liver, sofa_circulation, sofa_cns, sofa_renal]
    by_part = [part(stay, rules) for part in parts]
    return {hour: sum(days[hour] for days in by_part) for hour in by_part[0]}


def creatinine_stage(stay, rules):
    values = [
        value for value in measured(stay, "creatinine", rules) if value[0] >= -7 * DAY and value[1] < stay.end
    ]
    stages = [0]
    for time, _, value in values:
        if time < (-48 * HOUR if "before the unit" in rules else 0):
            continue
        slack = 1e-9 if "exact edges" in rules else 0
        earlier = [(time - then, other - slack) for then, _, other in values if 0 < time - then <= 7 * DAY]
        has_risen = any(value >= other + 0.3 for ago, other in earlier if ago <= 2 * DAY)
        lowest = min((other for _, other in earlier), default=1e9)
        stage = max(has_risen, sum(value >= times * lowest for times in (1.5, 2, 3)))
        stages.append(3 if stage and value >= 4 else stage)
    return {"highest": max(stages)}


def weight(stay, time, since, rules):
    rows = stay.items(226512, 224639)
    if "last known weight" in rules:
        seen = [
            (row.measured, row.value)
            for row in rows
            if row.known // HOUR <= since // HOUR and row.value >= 20
        ]
        return max(seen)[1] if seen else None
    on_admission = stay.items(226512)[:1]
    seen = [row for row in rows if row.measured <= time and row not in on_admission]
    return next((row.value for row in [*seen[-1:], *on_admission, *rows]), None)


def urine_stage(stay, rules):
    stages, spans = [0], [stretches(stay, hours, rules) for hours in (6, 12, 24)]
    first = min((time for time, _, _ in treatments.urine(stay, rules)), default=0) - HOUR
    is_ours = "urine stretches" in rules
    # mimic-code stages nothing in the first 6 hours, or where the 6-hour stretch is 12 hours long.
    staged = {
        time
        for time, _, (_, start) in spans[0]
        if 6 * HOUR <= time - (first if start is None else start) < 12 * HOUR
    }
    for hours, stage, limit, span in zip((6, 12, 24), (1, 2, 3), (0.5, 0.5, 0.3), spans, strict=True):
        for time, since, (mL, start) in span:
            length = (time - (first if start is None else start)) / HOUR
            kilograms = weight(stay, time, since, rules)
            if (
                length < hours
                or time > stay.end
                or not (is_ours or (time in staged and time > 6 * HOUR and kilograms))
            ):
                continue
            if hours == 12 and (mL <= 0 if is_ours else mL == 0):
                stages.append(3)
            if kilograms and round(mL / kilograms / length, 6 if is_ours else 4) < limit:
                stages.append(stage)
    return max(stages)


def kdigo_stage(stay, rules):
    rows = treatments.dialysis(stay) if "any dialysis" in rules else stay.items(227290)
    is_dialysed = any(0 <= known(row, rules) < stay.end for row in rows)
    return {
        "highest": max(creatinine_stage(stay, rules)["highest"], urine_stage(stay, rules), 3 * is_dialysed)
    }


def cultures(stay, rules):
    """The earliest and the latest time at which each may have been drawn."""
    for row in stay.raw["microbiologyevents"]:
        text = f"{row.spec_type_desc} {row.test_name}".lower()
        if "no screens" in rules and (
            "culture" not in text or re.search("screen|vir[au]|stem cell|vaginitis", text)
        ):
            continue
        if row.measured is not None:
            yield row.measured, row.measured
        else:
            yield row.day + DAY * ("stored late" in rules), row.day + DAY


def sepsis3(stay, rules):
    if "our SOFA" in rules:
        scores = [(row.hour * HOUR, row.sofa or 0) for row in stay.ours]
    else:
        scores = sorted((row.end, row.sofa_24hours) for row in stay.theirs["sofa"])
    risen = []
    for n, (time, score) in enumerate(scores):
        has_baseline = "rise in SOFA" in rules and n >= 48
        if score - (min(other for _, other in scores[n - 48 : n + 1]) if has_baseline else 0) >= 2:
            risen.append(time)
    draws = set(cultures(stay, rules))
    for order in treatments.antibiotic_orders(stay, rules):
        if known(order, rules) >= stay.end or (order.measured < 0 and "before the unit" not in rules):
            continue
        if order.end < order.measured and "cancelled orders" in rules:
            continue
        paired = [first for first, last in draws if first - DAY <= order.measured <= last + 3 * DAY]
        paired = [time for time in paired if time < stay.end or "stored late" not in rules]
        for time in paired if "every pair" in rules else sorted(paired)[:1]:
            suspected = min(time, order.measured)
            suspected = (suspected // HOUR + 1) * HOUR if "our SOFA" in rules else suspected
            if any(suspected - 2 * DAY <= rise <= suspected + DAY for rise in risen):
                return {"ever": 1}
    return {"ever": 0}


def earlier_admissions(stay):
    return {row.hadm_id for row in stay.raw["admissions"] if row.end <= 0 and row.hadm_id != stay.hadm_id}


def charlson(stay, rules):
    """From mimic-code's conditions of each admission, so it tests our codes against theirs."""
    admissions = earlier_admissions(stay) if "earlier admissions" in rules else {stay.hadm_id}
    rows = [row for row in stay.theirs["charlson"] if row.hadm_id in admissions]
    if not rows:
        return {"on arrival": None}
    simple = "myocardial_infarct congestive_heart_failure peripheral_vascular_disease cerebrovascular_disease"
    simple += " dementia chronic_pulmonary_disease rheumatic_disease peptic_ulcer_disease"
    groups = [{name: 1} for name in simple.split()] + [
        {"mild_liver_disease": 1, "severe_liver_disease": 3},
        {"diabetes_without_cc": 1, "diabetes_with_cc": 2},
        {"malignant_cancer": 2, "metastatic_solid_tumor": 6},
        *({"paraplegia": 2}, {"renal_disease": 2}, {"aids": 6}),
    ]
    total = sum(
        max(n * (getattr(row, name) or 0) for row in rows for name, n in group.items()) for group in groups
    )
    return {"on arrival": total + (0 if "no points for age" in rules else rows[0].age_score)}
