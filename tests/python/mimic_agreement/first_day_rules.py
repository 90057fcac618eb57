"""SAPS II and OASIS worked out a second time. With no rules they are mimic-code's; with all, ours."""

import re

from mimic_agreement import treatment_rules as treatments
from mimic_agreement.demo_stays import DAY, HOUR
from mimic_agreement.score_rules import earlier_admissions, measured, pf_ratios, points, within, worst

DISEASES = {  # points, with ICD-9 and ICD-10 codes
    17: ("04[2-4]", "B2[0-24]"),
    10: ("20[0-8]|2386|2733", "C8[1-9]|C9[0-6]"),
    9: ("19[6-8]|199[01]|2097|78951", "C7[7-9]|C800"),
}


def admission(stay):
    return next(row for row in stay.raw["admissions"] if row.hadm_id == stay.hadm_id)


def is_planned(stay, rules):
    kind = admission(stay).admission_type
    return kind == "ELECTIVE" or (kind == "SURGICAL SAME DAY ADMISSION" and "same-day surgery" in rules)


def services(stay):
    return sorted((row.measured, row.curr_service) for row in stay.raw["services"])


def is_surgical(stay):
    before = [name for time, name in services(stay) if time <= 0]
    later = [name for time, name in services(stay) if 0 < time < DAY]
    return any(re.search("SURG|ORTHO", name) for name in before[-1:] + later)


def disease_points(stay, rules):
    admissions = earlier_admissions(stay) if "earlier admissions" in rules else {stay.hadm_id}
    codes = [row for row in stay.raw["diagnoses_icd"] if row.hadm_id in admissions]
    found = (
        n
        for n, both in DISEASES.items()
        for row in codes
        if re.match(both[row.icd_version - 9], row.icd_code)
    )
    return max(found, default=0)


def total_urine(stay, start, rules):
    volumes = within(treatments.urine(stay, rules), start, DAY, rules)
    return [sum(volumes)] if volumes else []


def supported_ratios(stay, rules):
    masks = [row.measured for row in stay.items(treatments.DEVICE) if "pap mask" in row.text.lower()]
    masks = [time for time in masks if 0 < time <= DAY and "our ventilation" not in rules]
    ratios = [
        (time, since, ratio)
        for time, since, (ratio, is_supported) in pf_ratios(stay, rules)
        if is_supported or (masks and masks[0] - HOUR < time <= masks[-1] + 4 * HOUR)
    ]
    return within(ratios, 0, DAY, rules)


def saps2_parts(stay, rules):
    def day(name):
        return within(measured(stay, name, rules), 0, DAY, rules)

    had_surgery = is_surgical(stay) if "service on arrival" in rules else "SURG" in services(stay)[0][1]
    return {
        "age": points(stay.theirs["oasis"][0].age, 0, 40, 7, 60, 12, 70, 15, 75, 16, 80, 18),
        "hr": worst(day("heart_rate"), 11, 40, 2, 70, 0, 120, 4, 160, 7),
        "sysbp": worst(day("sbp"), 13, 70, 5, 100, 0, 200, 2),
        "temp": worst(day("temperature"), 0, 39, 3),
        "pao2fio2": worst(supported_ratios(stay, rules), 11, 100, 9, 200, 6),
        "uo": worst(total_urine(stay, 0, rules), 11, 500, 4, 1000, 0),
        "bun": worst(day("bun"), 0, 28, 6, 84, 10),
        "wbc": worst(day("wbc"), 12, 1, 0, 20, 3),
        "potassium": worst(day("potassium"), 3, 3, 0, 5, 3),
        "sodium": worst(day("sodium"), 5, 125, 0, 145, 1),
        "bicarbonate": worst(day("bicarbonate"), 6, 15, 3, 20, 0),
        "bilirubin": worst(day("bilirubin"), 0, 4, 4, 6, 9),
        "gcs": worst(day("gcs"), 26, 6, 13, 9, 7, 11, 5, 14, 0),
        "comorbidity": disease_points(stay, rules),
        "admissiontype": (0 if is_planned(stay, rules) else 8) if had_surgery else 6,
    }


def oasis_parts(stay, rules):
    def day(name):
        return within(measured(stay, name, rules), 0 if "window" in rules else -6 * HOUR - 1, DAY, rules)

    if "our ventilation" in rules:
        is_ventilated = any(row.ventilated for row in stay.ours[1:25])
    else:
        episodes = (row for row in stay.theirs["ventilation"] if row.status == "InvasiveVent")
        is_ventilated = any(row.start <= DAY and row.end >= 0 for row in episodes)
    ever_surgical = any(re.search("SURG|ORTHO", name) for time, name in services(stay) if time < DAY)
    had_surgery = is_surgical(stay) if "service on arrival" in rules else ever_surgical
    temperatures = day("temperature")
    if "worst band" not in rules and temperatures:  # mimic-code looks at the extremes alone
        temperatures = [min(temperatures), max(temperatures)]
    return {
        "preiculos": points(-admission(stay).measured / HOUR, 5, 0.17, 3, 4.95, 0, 24, 2, 311.8, 1),
        "age": points(stay.theirs["oasis"][0].age, 0, 24, 3, 54, 6, 78, 9, 90, 7),
        "gcs": worst(day("gcs"), 10, 8, 4, 14, 3, 15, 0),
        "heart_rate": worst(day("heart_rate"), 4, 33, 0, 89, 1, 107, 3, 126, 6),
        "mbp": worst(day("map"), 4, 20.65, 3, 51, 2, 61.33, 0, 143.45, 3),
        "resp_rate": worst(day("resp_rate"), 10, 6, 1, 13, 0, 23, 1, 31, 6, 45, 9),
        "temp": worst(temperatures, 3, 33.22, 4, 35.94, 2, 36.4, 0, 36.89, 2, 39.89, 6),
        "urineoutput": worst(
            total_urine(stay, 0 if "window" in rules else -1, rules), 10, 671, 5, 1427, 1, 2544, 0, 6897, 8
        ),
        "mechvent": 9 * is_ventilated,
        "electivesurgery": 0 if had_surgery and is_planned(stay, rules) else 6,
    }


def saps2(stay, rules):
    return {hour: sum(saps2_parts(stay, rules).values()) for hour in stay.days[:1]}


def oasis(stay, rules):
    return {hour: sum(oasis_parts(stay, rules).values()) for hour in stay.days[:1]}
