"""The MIMIC-IV demo and mimic-code's results on it, by stay. Times are seconds into the stay."""

from collections import defaultdict
from dataclasses import dataclass, field
from types import SimpleNamespace

import duckdb

HOUR, DAY = 3600, 86400
KNOWN = "greatest(charttime, storetime)"
# Each table's key to the stay, and the columns kept. Those that end in `_at` are times.
RAW = {
    "chartevents": (
        "stay_id",
        f"itemid, charttime as measured_at, {KNOWN} as known_at, valuenum as value, value as text",
    ),
    "labevents": (
        "subject_id",
        f"itemid, charttime as measured_at, {KNOWN} as known_at, valuenum as value, value as text, comments, "
        "specimen_id, facts.hadm_id",
    ),
    "outputevents": ("stay_id", f"itemid, charttime as measured_at, {KNOWN} as known_at, value"),
    "inputevents": (
        "stay_id",
        "itemid, starttime as measured_at, greatest(starttime, storetime) as known_at, endtime as end_at, "
        "rate as value, statusdescription as status",
    ),
    "procedureevents": (
        "stay_id",
        "itemid, starttime as measured_at, greatest(starttime, storetime) as known_at, endtime as end_at",
    ),
    "orders": (
        "subject_id",
        "drug, facts.route, medication, facts.hadm_id, starttime as measured_at, "
        "greatest(starttime, entertime) as known_at, stoptime as end_at",
    ),
    "microbiologyevents": (
        "subject_id",
        "charttime as measured_at, chartdate as day_at, spec_type_desc, test_name",
    ),
    "services": ("hadm_id", "transfertime as measured_at, curr_service"),
    "admissions": (
        "subject_id",
        "facts.hadm_id, admittime as measured_at, dischtime as end_at, admission_type",
    ),
    "diagnoses_icd": ("subject_id", "facts.hadm_id, icd_code, icd_version"),
}
SPANS = "starttime as start_at, endtime as end_at"
REFERENCE = {
    "norepinephrine_equivalent_dose": ("stay_id", f"{SPANS}, norepinephrine_equivalent_dose as value"),
    "ventilation": ("stay_id", f"{SPANS}, ventilation_status as status"),
    "rrt": ("stay_id", "charttime as measured_at, dialysis_active"),
    "urine_output": ("stay_id", "charttime as measured_at, urineoutput as value"),
    "antibiotic": ("hadm_id", "starttime as start_at, stoptime as end_at, antibiotic as drug, route"),
    "gcs": ("stay_id", "charttime as measured_at, charttime as known_at, gcs as value"),
    "sofa": ("stay_id", "endtime as end_at, columns('24hours')"),
    "kdigo_stages": ("stay_id", "charttime as measured_at, aki_stage, aki_stage_creat"),
    "sepsis3": ("stay_id", "sepsis3"),
    "sapsii": ("stay_id", "sapsii, columns('_score')"),
    "oasis": ("stay_id", "oasis, age, columns('_score')"),
    "charlson": ("subject_id", "facts.*"),
}


@dataclass(eq=False)
class Stay:
    stay_id: int
    hadm_id: int
    end: int
    clock: int  # seconds past the hour at its start
    raw: dict = field(default_factory=lambda: defaultdict(list))
    theirs: dict = field(default_factory=lambda: defaultdict(list))
    ours: list = field(default_factory=list)  # `state`, by hour

    @property
    def hours(self):
        return range(self.end // HOUR + 1)

    @property
    def days(self):
        return self.hours[24::24]

    def items(self, *itemids):
        return sorted((row for item in itemids for row in self.raw[item]), key=lambda row: row.measured)


def load(data, warehouse):
    con = duckdb.connect()
    for path in (data / "mimic-iv-demo-more").glob("[hi]*/*.csv.gz"):
        con.read_csv(path, header=True, quotechar='"', escapechar='"', **_types(path)).create_view(
            path.name.split(".")[0]
        )
    con.execute("create table stays as from icustays")
    con.execute("""
        create view orders as
        select prescriptions.*, medication, entertime
        from prescriptions left join pharmacy using (pharmacy_id)
        where drug_type != 'BASE'
    """)
    query = "select stay_id, hadm_id, epoch(outtime - intime)::int, epoch(intime)::bigint % 3600 from stays"
    stays = {row[0]: Stay(*row) for row in con.sql(query).fetchall()}
    for table, (key, columns) in RAW.items():
        only = f"where itemid in {ITEMS}" if table in ("chartevents", "labevents") else ""
        for row in _by_stay(con, f"(from {table} {only})", key, columns):
            stays[row.stay].raw[getattr(row, "itemid", table)].append(row)
    for table, (key, columns) in REFERENCE.items():
        for row in _by_stay(con, f"'{data}/reference/mimic-iv/{table}.parquet'", key, columns):
            stays[row.stay].theirs[table].append(row)
    for row in _named(warehouse.sql("from state order by hour")):
        stays[row.stay_id].ours.append(row)
    return list(stays.values())


def _types(path):
    if path.name.startswith(("chartevents", "labevents")):
        return {"dtype": {"value": "varchar", "storetime": "timestamp", "valuenum": "double"}}
    return {"sample_size": -1}


def _by_stay(con, table, key, columns):
    rows = f"select stays.stay_id as stay, intime, {columns} from {table} as facts join stays using ({key})"
    names = con.sql(rows).columns
    cells = [f'epoch({n}::timestamp - intime)::int as "{n[:-3]}"' if n.endswith("_at") else n for n in names]
    return _named(con.sql(f"select {', '.join(cells)} from ({rows})"))


def _named(relation):
    names = relation.columns
    return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in relation.fetchall()]


ITEMS = (
    *(220045, 220210, 224690, 220179, 220050, 225309, 220181, 220052, 225312, 223761, 223762),  # vital signs
    *(226329, 227632, 227634),  # temperatures from devices
    *(220739, 223900, 223901, 226512, 224639),  # GCS and weight
    *(226732, 223849, 229314, 223835, 223834, 227582, 227287),  # breathing
    *(227290, 224144, 224154, 226457, 226499),  # dialysis
    *(50912, 50885, 51265, 51006, 51301, 50882, 50971, 50822, 50983, 50824, 50821, 50816, 52033),  # labs
)
