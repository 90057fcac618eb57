"""eICU's treatments: its traps on files written by hand, then the demo against eicu-code and APACHE."""

import pytest

import survhouse
from handmade import rows, write_raw
from survhouse.settings.project import source_of

FLOWSHEET = "flowsheet|Flowsheet Cell Labels|I&O|"
HISTORY = "notes/Progress Notes/Past History/"
VENTILATION = "pulmonary|ventilation and oxygenation|"
# Cells are in the order of sources.yml, the stay first. Offsets are minutes.
RECORDS = {
    "infusionDrug": [
        (1, 30, "Norepinephrine (mcg/min)", 8),  # at 80 kg
        (1, 30, "Norepinephrine (ml/hr)", 30),
        (1, 90, "Levophed 4 mg (250 ml) (mcg/min)", 10, 50),
        (1, 150, "Norepinephrine (ml/hr)", 12),
        (1, 210, "Norepinephrine ()", 0),
        (1, 270, "Norepinephrine (mcg/min)", "ERROR"),
        (1, 330, "Vasopressin (units/hr)", 2.4),
        (1, 30, "Volume (ml) Phenylephrine ()", 40),
        (1, 30, "Propofol (mcg/kg/min)", 20),
        (1, 40, "Midazolam (mg/hr)", 2),
        (1, 70, "Midazolam (mg/hr)", 0),
        (1, 150, "Propofol (ml/hr)", 0),
        (1, 200, "Fentanyl/Bupivacaine epidural (ml/hr)", 5),
    ],
    "medication": [
        (1, 130, 10, 250, "CEFEPIME 1 G", None, "IVPB"),  # ordered after its start
        (1, 500, 500, 500, None, 3996, "IV   "),  # one dose, with no name
        (1, 700, 700, 650, "Zosyn", None, "IV"),
        (1, 700, 700, 900, "Ciprofloxacin", None, "Both Eyes"),
        (1, 700, 700, 900, "Insulin", 3996, "IV"),
    ],
    "intakeOutput": [
        (1, 30, 130, f"{FLOWSHEET}Output (ml)|Urine", 100),
        (1, 140, 140, f"{FLOWSHEET}Output (ml)|Foley cath", 50),
        (1, 140, 140, f"{FLOWSHEET}Output (ml)|Urine Count", 1),
        (1, 30, 30, f"{FLOWSHEET}Intake (ml)|Crystalloids (ml)|NS", 500),
        (1, 30, 30, f"{FLOWSHEET}Intake (ml)|Generic Intake (ml)|LR IVF", 75),
        (1, 30, 30, f"{FLOWSHEET}Intake (ml)|Crystalloids (ml)|TOTAL IN", 815),
        (1, 30, 30, f"{FLOWSHEET}Intake (ml)|Generic Intake (ml)|P.O.", 240),
        (1, 30, 30, f"{FLOWSHEET}Dialysis (ml)|Out", 0),
        (1, 330, 330, f"{FLOWSHEET}Dialysis (ml)|Out", 2000),
    ],
    "treatment": [
        (1, 30, "renal|dialysis|insertion of venous catheter for hemodialysis"),
        (2, 30, f"{VENTILATION}mechanical ventilation|non-invasive ventilation"),
        (3, 90, "cardiovascular|shock|vasopressors|dopamine >15 micrograms/kg/min"),
    ],
    "carePlanGeneral": [
        (1, 10, "Airway", "Intubated/oral ETT"),
        (1, 1210, "Airway", "Not intubated/normal airway"),
        (2, 150, "Ventilation", "Ventilated - with daily extubation evaluation"),
    ],
    "respiratoryCare": [(2, 400, "Tracheostomy")],
    "respiratoryCharting": [(2, 90, 90, "PEEP", 5), (2, 200, 200, "Vent Rate", 14), (3, 30, 30, "SaO2", 98)],
    "pastHistory": [
        (1, 5, 70, f"{HISTORY}Organ Systems/Gastrointestinal (R)/Cirrhosis/varices"),
        (1, 5, 130, f"{HISTORY}Organ Systems/Renal  (R)/Renal Failure/renal failure - hemodialysis"),
        (2, 5, 5, f"{HISTORY}Past History Obtain Options/No Health Problems"),
        (3, 5, 5, f"{HISTORY}Past History Obtain Options/Not Performed"),
    ],
    "admissionDx": [(1, 20, "admission diagnosis|Elective|Yes"), (2, 20, "admission diagnosis|Elective|No")],
    "apachePatientResult": [(1, "IV", 50, 0.2), (1, "IVa", 50, 0.1), (2, "IVa", -1, -1)],
}


def stay(n, hospital=1, admission=None, start=0, length=3000, **rest):
    """`start` is in minutes from the admission to hospital, which lasts for 20,000."""
    return {
        **{"patientunitstayid": n, "patienthealthsystemstayid": admission or n, "uniquepid": admission or n},
        **{"age": 60, "hospitalid": hospital, "hospitaladmitoffset": -start, "admissionweight": 80},
        **{"unitdischargeoffset": length, "hospitaldischargeoffset": 20_000 - start},
        **{"unitdischargestatus": "Alive", "hospitaldischargestatus": "Alive", **rest},
    }


STAYS = [
    stay(1, start=90),
    stay(2),
    stay(3, hospital=2),  # which sends no infusions
    # A transfer, a move to step-down, and a return from there.
    stay(10, admission=10),
    stay(11, admission=10, start=3000),
    stay(12, admission=10, start=6000, unitstaytype="stepdown/other"),
    stay(13, admission=10, start=9000),
    stay(20, unitdischargelocation="Other ICU"),
]
EVERYTHING = {"treatments": True, "scores": True}


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eicu")
    columns = {
        table["name"]: [column["name"] for column in table["columns"]]
        for table in source_of("eicu")["tables"]
    }
    tables = {
        name: [dict(zip(columns[name], row, strict=False)) for row in own] for name, own in RECORDS.items()
    }
    survhouse.build(
        "eicu", write_raw(folder / "raw", "eicu", tables | {"patient": STAYS}), EVERYTHING, home=folder
    )
    return lambda sql: rows("eicu", folder, sql)


@pytest.mark.parametrize(
    ("stay_id", "concept", "expected"),
    [
        (1, "norepinephrine_equivalent", {0: None, 1: 0.1, 2: 0.2, 3: None, 4: 0, 6: 0.1, 12: 0}),
        (1, "vasopressor", {0: None, 1: 1, 4: 0, 6: 1, 12: 0}),
        (2, "vasopressor", {0: None, 1: 0}),
        (3, "vasopressor", {0: None, 2: 1, 8: None}),
        (1, "sedated", {0: None, 1: 1, 3: 0}),
        (1, "antibiotic", {0: None, 3: 1, 5: 0, 9: 1, 10: 0}),
        (1, "urine_output", {0: None, 3: 150, 4: None}),
        (1, "fluids", {0: None, 1: 575, 2: 0}),
        (1, "renal_replacement", {0: None, 1: 0, 6: 1, 12: 0}),
        (1, "ventilated", {0: None, 1: 1, 21: 0}),
        (2, "noninvasive_ventilation", {0: None, 1: 1, 3: 0}),
        (2, "ventilated", {0: None, 1: 0, 3: 1, 18: 0}),
        (3, "ventilated", {0: None}),
        (1, "charlson", {0: None, 2: 3, 3: 5}),
        (2, "charlson", {0: None, 1: 0}),
        (3, "charlson", {0: None}),
    ],
)
def test_the_hours_at_which_a_concept_changes(query, stay_id, concept, expected):
    changes = f"""
        select hour, round({concept}, 6) from state where stay_id = {stay_id}
        qualify hour = 0 or {concept} is distinct from lag({concept}) over (order by hour)"""
    assert dict(query(changes)) == expected


def test_unusable_rows_have_a_reason(query):
    rejected = query("select code, rejection from input_treatments where rejection is not null order by all")
    assert rejected == [
        ("antibiotic", "cancelled"),
        ("antibiotic", "not_systemic"),
        ("norepinephrine_rate", "no_rate"),
        ("phenylephrine_rate", "not_an_infusion"),
    ]


def test_standing_facts(query):
    facts = "select stay_id, code, value, measured_seconds from input_treatments where ended_seconds is null"
    assert set(query(facts)) >= {
        (1, "hours_before_unit", 1.5, -1),
        (1, "scheduled_surgery", 1, 1200),
        (1, "chronic_dialysis", 1, 300),
        (2, "scheduled_surgery", 0, 1200),
        (2, "unscheduled_surgery", 1, 1200),
        (2, "tracheostomy", 1, 24_000),
    }
    assert query("from input_comparators") == [(1, "apache_iva", 50, 0.1)]


def test_a_transfer_is_no_exit_and_step_down_is(query):
    events = """
        select stay_id, event, event_seconds // 60 from input_events
        where stay_id >= 10 and event in ('live_unit_exit', 'icu_readmission') order by 1, 3"""
    assert query(events) == [
        (11, "live_unit_exit", 3000),
        (11, "icu_readmission", 6000),
        (13, "live_unit_exit", 3000),
    ]


class TestDemo:
    @pytest.fixture(scope="class")
    @classmethod
    def query(cls, real_data, tmp_path_factory):
        home = tmp_path_factory.mktemp("demo")
        survhouse.build("eicu", real_data / "eicu-demo-more", {"treatments": True}, home=home)
        folders = {"demo": real_data / "eicu-demo-more", "reference": real_data / "reference/eicu"}
        return lambda sql: rows("eicu", home, sql.format(**folders))

    def test_pressors_are_charted_when_eicu_code_says(self, query):
        ours = """
            select stay_id, measured_seconds // 60, replace(code, '_rate', '') from input_treatments
            where code like '%rate' and is_interface is not true
                and rejection is distinct from 'not_an_infusion'"""
        theirs = """
            select patientunitstayid, chartoffset, name from (
                unpivot '{reference}/pivoted_infusion.parquet'
                on dopamine, dobutamine, norepinephrine, phenylephrine, epinephrine, vasopressin
            ) where value = 1"""
        volumes = """
            select patientunitstayid, infusionoffset, 'phenylephrine' from '{demo}/infusiondrug.csv.gz'
            where drugname like 'Volume (ml) Phenylephrine%'"""
        ours, theirs = set(query(ours)), set(query(theirs))
        assert ours <= theirs
        assert theirs - ours <= set(query(volumes))  # the one rule: a volume is no rate
        assert (len(ours), len(theirs)) == (8032, 8059)

    def test_urine_is_eicu_codes_and_the_labels_that_it_lacks(self, query):
        compared = """
            with ours as (
                select stay_id, measured_seconds // 60 as minute, sum(value) as ours from input_treatments
                where code = 'urine_output' and is_interface is not true group by all
            ), theirs as (
                select patientunitstayid as stay_id, chartoffset as minute, urineoutput as theirs
                from '{reference}/pivoted_uo.parquet'
            ), lacking as (
                select patientunitstayid as stay_id, intakeoutputoffset as minute,
                    sum(cellvaluenumeric) as lacking
                from read_csv('{demo}/intakeOutput.csv.gz', sample_size = -1)
                where celllabel in ('Indwelling Catheter Output', 'Nephrostomy', 'Voided Amount')
                    or celllabel = 'SN Urine Output(ml)'
                    or celllabel like 'Output (mL)-%Straight Catheter'
                group by all
            )
            select count(theirs), count(*) filter (abs(ours - theirs) < 1e-6), count(ours),
                count(*) filter (abs(ours - coalesce(theirs, 0) - coalesce(lacking, 0)) < 1e-6), count(*)
            from ours full join theirs using (stay_id, minute) left join lacking using (stay_id, minute)"""
        assert query(compared) == [(38_791, 38_744, 40_196, 40_196, 40_196)]

    def test_the_first_days_ventilation_agrees_with_apache(self, query):
        compared = """
            select (oobintubday1, ours), count(*)
            from (select stay_id, max(ventilated) as ours from state where hour <= 24 group by stay_id)
            join '{demo}/apachePredVar.csv.gz' on stay_id = patientunitstayid group by all"""
        assert dict(query(compared)) == {(1, 1): 444, (1, 0): 7, (0, 1): 52, (0, 0): 1691, (0, None): 11}

    def test_each_code_of_an_unnamed_antibiotic_is_named_so_elsewhere(self, query):
        names = """
            select mode(drugname) as name from '{demo}/medication.csv.gz'
            join name_patterns on pattern like '^hicl%' and regexp_matches('hicl ' || drughiclseqno, pattern)
            group by drughiclseqno"""
        stems = (
            "vanco",
            "cef",
            "floxacin",
            "levaquin",
            "zosyn",
            "piperacillin",
            "penem",
            "mycin",
            "flagyl",
            "metronidazole",
        )
        found = [name.lower() for (name,) in query(names)]
        assert len(found) == 23
        assert [name for name in found if not any(stem in name for stem in stems)] == []
