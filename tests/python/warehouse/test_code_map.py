"""The code map against what was not made from it: the sources' own names, and physiology."""

import csv
import gzip
import re

import pytest

import survhouse
from handmade import rows
from project_files import copy_project
from survhouse.settings.project import PACKAGE_DIR

# For each concept: what its name looks like, in lower case, and where the median of an ICU's adults must lie.
EXPECTED = {
    "heart_rate": (r"heart ?rate|(^|_)hr$", 75, 100),
    "resp_rate": (r"^respirat|(^|_)rr$", 15, 24),
    "spo2": (r"s[ap]o2|o2 saturation", 94, 99),
    "sbp": (r"systolic|sbp", 105, 135),
    "dbp": (r"diastolic|dbp", 52, 72),
    "map": (r"(pressure |bp |systemic|noninvasive)mean|^map$", 72, 92),
    "temperature": (r"^(?!.*(skin|water|site)).*temp", 36.4, 37.5),
    "gcs_eye": (r"(gcs|glasgow).*eye", 3, 4),
    "gcs_verbal": (r"(gcs|glasgow).*verbal", 4, 5),
    "gcs_motor": (r"(gcs|glasgow).*motor", 5.5, 6),
    "gcs_total": (r"gcs( total)?$|glasgow coma scale", 13, 15),
    "fio2": (r"fio2|inspired o2|o2 percent", 35, 60),
    "o2_flow": (r"(o2|oxygen) flow|lpm.o2|o2 l/", 2, 6),
    "weight": (r"weight(?!.*lb)", 70, 90),
    "height": (r"admissionheight|height \(cm", 162, 176),
    "sodium": (r"sodium", 135, 142),
    "potassium": (r"potassium", 3.7, 4.5),
    "chloride": (r"chloride", 99, 108),
    "bicarbonate": (r"bicarbonate|^co2$", 21, 27),
    "anion_gap": (r"anion gap", 8, 16),
    "bun": (r"urea nitrogen|^bun$", 15, 35),
    "creatinine": (r"creatinine", 0.8, 1.5),
    "glucose": (r"glucose", 110, 160),
    "calcium": (r"^calcium(, total)?$", 7.8, 9),
    "calcium_ionized": (r"(free|ionized) calcium|calcium, ?ion", 1.05, 1.25),
    "magnesium": (r"magnesium", 1.8, 2.3),
    "phosphate": (r"phosph(ate|orus)", 2.8, 4),
    "albumin": (r"^albumin", 2.4, 3.6),
    "bilirubin_total": (r"total bilirubin|bilirubin, total", 0.4, 2),
    "alt": (r"\balt\b", 18, 60),
    "ast": (r"\bast\b", 22, 80),
    "alkaline_phosphatase": (r"alkaline phos", 65, 130),
    "lactate": (r"lactate(?! de)", 1.2, 2.5),
    "crp": (r"crp|c-reactive", 10, 160),
    "troponin_t": (r"troponin (- )?t$", 0.02, 0.6),
    "troponin_i": (r"troponin (- )?i$", 0.02, 0.6),
    "troponin_hs": (r"high sensitivity troponin$", None, None),  # only MC-MED has it
    "wbc": (r"wbc|white blood", 8, 13),
    "hemoglobin": (r"^hemoglobin|hgb", 8.5, 11.5),
    "hematocrit": (r"hematocrit|hct", 26, 35),
    "platelets": (r"platelet", 140, 250),
    "mcv": (r"mcv", 86, 95),
    "rdw": (r"rdw", 14, 17),
    "neutrophils_pct": (r"^neutrophil|polys", 68, 85),
    "lymphocytes_pct": (r"^-?lymph", 7, 18),
    "inr": (r"inr", 1.1, 1.6),
    "ptt": (r"ptt|part. thromboplastin", 28, 48),
    "ph": (r"\bph\b", 7.33, 7.43),
    "pco2": (r"pa?co2", 36, 46),
    "pao2": (r"^po2$|pao2|\bpo2.(\(a\)|arterial)", 80, 150),
    "base_excess": (r"base (excess|deficit)", -3, 2),
    "specimen_type": (r"specimen type", None, None),
    "intubated": (r"intubated", 0, 1),
}
# Treatments, and what staging makes them from. Their names may also fit a measurement, as platelets do.
TREATMENTS = {
    **{
        f"{drug}_rate": f"^{drug}"
        for drug in ("norepinephrine", "epinephrine", "phenylephrine", "vasopressin")
    },
    **{"dopamine_rate": "^dopamine", "dobutamine_rate": "^dobutamine", "vasopressor": "^angiotensin"},
    "sedated": "propofol|fentanyl|midazolam|dexmedetomidine|pentobarbital|ketamine|lorazepam",
    "fluids": r"nacl|dextr|^d5|^lr$|water|solution|piggyback|starch|albumin \d"
    "|blood cells|plasma|platelets|cryo",
    "urine_output": "foley|void|suprapubic|ureteral|nephrostomy|ileoconduit|(condom|straight) cath"
    "|urine volume out",
    "bladder_irrigant": "gu irrigant volume in",
    "airway_device": "(o2|oxygen) .*(device|method)",
    "ventilator_mode": "ventilator mode",
    "ventilator_setting": r"peep|vent rate|tidal volume \(set",
    **{name: name for name in ("intubation", "extubation", "tracheostomy")},
    "renal_replacement": "dialysis",
    "dialysis_charted": r"dialysate|dialysis output|ultrafiltrate|crrt|\(pd\)|blood flow",
    "dialysis_patient": "dialysis patient",
}
DEMOS = {"mimiciv": "mimic-iv-demo", "eicu": "eicu-demo-more"}
SWAPS = [("potassium", "magnesium"), ("sbp", "dbp")]


def read(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def code_map(dataset, swapped=()):
    other = dict(zip(swapped, reversed(swapped), strict=True))
    listed = (row for row in read(PACKAGE_DIR / "seeds/code_map.csv") if row["dataset"] == dataset)
    return [row | {"concept": other.get(row["concept"], row["concept"])} for row in listed]


@pytest.fixture(params=["mimiciv", "eicu", "mcmed"])
def named(request):
    """A data set, and its own name for each code. eICU's and MC-MED's codes are names."""
    if request.param != "mimiciv":
        return request.param, {(row["source"], row["code"]): row["code"] for row in code_map(request.param)}
    demo = request.getfixturevalue("real_data") / DEMOS["mimiciv"]
    names = {(row["linksto"], row["itemid"]): row["label"] for row in read(demo / "icu/d_items.csv.gz")}
    blood = (row for row in read(demo / "hosp/d_labitems.csv.gz") if row["fluid"] == "Blood")
    return "mimiciv", names | {("labevents", row["itemid"]): row["label"] for row in blood}


def misnamed(codes, names):
    """The concepts with a code whose name does not fit them, and them alone."""

    def fitting(name):
        return [concept for concept, (pattern, *_) in EXPECTED.items() if re.search(pattern, name)]

    def fits(concept, name):
        return re.search(TREATMENTS[concept], name) if concept in TREATMENTS else fitting(name) == [concept]

    return {
        row["concept"] for row in codes if not fits(row["concept"], names[row["source"], row["code"]].lower())
    }


def test_each_code_has_its_concepts_name(named):
    dataset, names = named
    assert not misnamed(code_map(dataset), names)


@pytest.mark.parametrize("swapped", SWAPS)
def test_names_catch_a_swap(named, swapped):
    dataset, names = named
    assert misnamed(code_map(dataset, swapped), names) == set(swapped)


def test_eicus_codes_occur_in_its_demo(real_data):
    """The demo has no nurseCharting, and its other files have a column for each code."""
    demo = real_data / DEMOS["eicu"]
    paths = {row["physicalexampath"] for row in read(demo / "physicalExam.csv.gz")}
    found = {
        "lab": {row["labname"] for row in read(demo / "lab.csv.gz")},
        "physicalExam": {path.split("/", 4)[-1].rpartition("/")[0] for path in paths},
        "respiratoryCharting": {
            row["respchartvaluelabel"] for row in read(demo / "respiratoryCharting.csv.gz")
        },
    }
    assert [
        row for row in code_map("eicu") if row["code"] not in found.get(row["source"], [row["code"]])
    ] == []


def medians(dataset, real_data, home, **settings):
    survhouse.build(dataset, real_data / DEMOS[dataset], settings, home=home)
    values = (
        "select feature, total / n_values as value from readings union all select feature, value from statics"
    )
    found = rows(dataset, home, f"select feature, median(value) from ({values}) group by feature")
    return {feature: median for feature, median in found if feature in EXPECTED}


def implausible(found):
    return {
        name: value for name, value in found.items() if not EXPECTED[name][1] <= value <= EXPECTED[name][2]
    }


@pytest.mark.parametrize(
    ("dataset", "not_in_demo"),
    [("mimiciv", {"specimen_type"}), ("eicu", {"heart_rate", "resp_rate", "spo2", "temperature"})],
)
def test_medians_on_the_demos_are_physiological(real_data, tmp_path, dataset, not_in_demo):
    found = medians(dataset, real_data, tmp_path)
    assert {row["concept"] for row in code_map(dataset)} - found.keys() - TREATMENTS.keys() == not_in_demo
    assert implausible(found) == {}


def test_medians_catch_swaps(real_data, tmp_path, monkeypatch):
    edits = [
        ("code_map.csv", f",{old},", f",{new},")
        for one, other in SWAPS
        for old, new in [(one, "held"), (other, one), ("held", other)]
    ]
    monkeypatch.chdir(copy_project(tmp_path / "project", edits))
    found = medians(
        "eicu", real_data, tmp_path / "home", accepted_losses=sum(SWAPS, ())
    )  # units give it away too
    assert implausible(found).keys() == set(sum(SWAPS, ()))
