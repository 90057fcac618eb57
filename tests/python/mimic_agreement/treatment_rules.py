"""Treatments worked out a second time. With no rules they are mimic-code's; with all, ours."""

import re
from collections import defaultdict
from itertools import pairwise
from math import inf

from mimic_agreement.demo_stays import DAY, HOUR

NOREPINEPHRINE, EPINEPHRINE, PHENYLEPHRINE, DOPAMINE, DOBUTAMINE = 221906, 221289, 221749, 221662, 221653
EQUIVALENTS = {NOREPINEPHRINE: 1, EPINEPHRINE: 1, PHENYLEPHRINE: 0.1, DOPAMINE: 0.01, 222315: 2.5}
DEVICE, MODES, FLOWS = 226732, (223849, 229314), (223834, 227582, 227287)
URINE, IRRIGANT = (*range(226557, 226562), 226563, 226564, 226565, 226567, 226584, 227489), 227488


def known(row, rules):
    return row.known if "stored late" in rules else row.measured


def by_hour(stay, records, rules):
    """The highest value standing at each hour, from records of (known, over, value)."""
    n_hours = len(stay.hours) + 1
    standing, brief = [0] * n_hours, [0] * n_hours
    for since, over, value in records:
        first, last = since // HOUR + 1, min(over // HOUR, n_hours - 1)
        for hour in range(max(first, 0), last + 1):
            standing[hour] = max(standing[hour], value)
        if "shown once" in rules and last < first and 0 < first < n_hours:
            brief[first] = max(brief[first], value)
    return [
        now or (0 if before else once)
        for now, before, once in zip(standing, [0, *standing], brief, strict=False)
    ]


def until_replaced(records):
    """From (measured, known, end, value): each stands until one that was measured later is known."""
    replaced, soonest, latest = [], inf, (inf, inf)
    for measured, since, end, value in sorted(records, reverse=True):
        if measured < latest[0]:
            soonest = min(soonest, latest[1])
        latest = measured, min(since, latest[1])
        replaced.append((since, min(end, soonest), value))
    return replaced


def rates(stay, drug, rules):
    records = []
    for row in stay.items(drug):
        rate = row.value / 60 if drug == 222315 else row.value
        runs_on = "rate held" in rules and row.status in ("ChangeDose/Rate", "FinishedRunning")
        end = max(row.end + 6 * HOUR * runs_on, known(row, rules))
        records.append(
            (row.measured, known(row, rules), end, two_digits(rate) if "rate rounded" in rules else rate)
        )
    return by_hour(stay, until_replaced(records) if "rate held" in rules else [r[1:] for r in records], rules)


def two_digits(rate):
    return float(f"{rate * (1 + 1e-12):.2g}")


def equivalent_dose(stay, rules):
    doses = [[weight * rate for rate in rates(stay, drug, rules)] for drug, weight in EQUIVALENTS.items()]
    return {hour: sum(dose[hour] for dose in doses) for hour in stay.hours}


def vasopressor(stay, rules):
    return {hour: dose > 0 for hour, dose in equivalent_dose(stay, rules).items()}


def devices(stay, rules):
    rows = stay.items(DEVICE)
    if "every device" in rules:
        return rows + (stay.items(224385, 227194, 225468, 225477) if "procedures" in rules else [])
    # mimic-code keeps one device at a time, and only if an oxygen flow was charted with it.
    with_flow = {row.measured for row in stay.items(*FLOWS)}
    by_name = sorted(rows, key=lambda row: row.text)
    return list({row.measured: row for row in by_name if row.measured in with_flow}.values())


def airway(stay, rules):
    """(measured, known, is_invasive) for each record of how the patient breathes."""
    charted = [
        (
            row.measured,
            known(row, rules),
            getattr(row, "text", "Endotracheal" if row.itemid == 224385 else "None"),
        )
        for row in devices(stay, rules)
    ]
    silent = ("Other", "Tracheostomy tube") if "every device" in rules else ("Other",)
    records = [(time, since, "Endotracheal" in text) for time, since, text in charted if text not in silent]
    for row in stay.items(*MODES):
        if row.text == "Standby" or (row.text in ("SPONT", "CPAP") and "pressure support" not in rules):
            continue
        is_invasive = not row.text.startswith("NIV")
        if "pressure support" in rules and row.text.startswith(("CPAP", "SPONT", "PSV")):
            seen = [(time, "trach" in text.lower()) for time, since, text in charted if since <= row.known]
            is_invasive = max(seen)[1] if seen else True
        records.append((row.measured, known(row, rules), is_invasive))
    return records


def episodes(stay, rules):
    """(known, over, is_invasive)."""
    records = airway(stay, rules)
    if "carried forward" in rules:
        return until_replaced([(time, since, time + 14 * HOUR, is_on) for time, since, is_on in records])
    # mimic-code runs from one record to the next within 14 hours, and drops an episode of one record.
    on = {time for time, _, is_invasive in records if is_invasive}
    times = sorted({time for time, _, _ in records})
    links = [(a, b) for a, b in pairwise(times) if a in on and clock_hours(stay, a, b) < 14]
    return [(a, b, True) for a, b in links if b in on or any(a == earlier_end for _, earlier_end in links)]


def clock_hours(stay, start, end):
    """How often the clock strikes between two times."""
    return (end + stay.clock) // HOUR - (start + stay.clock) // HOUR


def ventilated(stay, rules):
    return dict(zip(stay.hours, by_hour(stay, episodes(stay, rules), rules), strict=False))


def dialysis(stay):
    return stay.items(227290, 224144, 224154, 226457, 226499, 225441, 225802, 225803, 225805, 225809, 225955)


def dialysis_start(stay, rules):
    times = [known(row, rules) for row in dialysis(stay)]
    return {"first": min((time // HOUR + 1 for time in times if time < stay.end), default=None)}


def urine(stay, rules):
    """(measured, known, mL), net of irrigant."""
    rows = stay.items(*URINE, IRRIGANT)
    return [
        (row.measured, known(row, rules), -row.value if row.itemid == IRRIGANT else row.value) for row in rows
    ]


def daily_urine(stay, rules):
    totals = defaultdict(float)
    for _, since, volume in urine(stay, rules):
        totals[24 * (since // DAY + 1)] += volume
    return {hour: totals[hour] for hour in stay.days}


def antibiotic_orders(stay, rules):
    listed = {(row.drug, row.route) for row in stay.theirs["antibiotic"]}
    for row in stay.raw["orders"]:
        is_listed = (row.drug, row.route) in listed and row.hadm_id == stay.hadm_id
        if "systemic drugs" in rules:
            name = row.drug.lower()
            is_local = (
                re.search("mupirocin|neomycin|rifaximin|vancomycin (oral|enema)", name) or row.route == "ORAL"
            )
            is_listed = (is_listed and not is_local) or re.search("ertapenem|tigecycline|daptomycin", name)
        if is_listed and row.end is not None and (row.medication or "named by the pharmacy" not in rules):
            yield row


def antibiotic(stay, rules):
    orders = [row for row in antibiotic_orders(stay, rules) if row.end >= row.measured]
    running = by_hour(stay, [(known(row, rules), row.end, 1) for row in orders], rules)
    return dict(zip(stay.hours, running, strict=False))
