"""The open demos, against figures worked out in pandas from the rules."""

import numpy as np
import pytest

import survhouse
from handmade import command, dbt, rows

DEMOS = {"mimiciv": "mimic-iv-demo", "eicu": "eicu-demo"}
SPLITS = ("train", "val", "test")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("demos") / "warehouse"


def joined(tensors, name):
    return np.concatenate([getattr(tensors[split], name) for split in SPLITS])


def test_mimiciv_through_plain_dbt(real_data, home, tmp_path):
    built = dbt(
        "build", "--target", "mimiciv", "--vars", f"{{raw_dir: {real_data}/mimic-iv-demo}}", home=home
    )
    assert built.returncode == 0, built.stdout
    assert "WARNING" not in built.stdout
    attrition = command("survhouse", "sql", "mimiciv", "select * from attrition", home=home).stdout
    assert "left_before_landmark" in attrition
    assert "140" in attrition
    assert command("export_tensors", "--dataset", "mimiciv", "--out", tmp_path, home=home).returncode == 0

    tensors = survhouse.load(tmp_path)
    assert [len(tensors[split]) for split in SPLITS] == [83, 22, 12]
    assert len(set(joined(tensors, "patient_ids"))) == 88
    durations, events = joined(tensors, "durations"), joined(tensors, "events")
    assert events.sum() == 7
    assert durations[events == 1].sum() == pytest.approx(671.555, abs=1e-3)
    assert (durations[events == 0] == 240).all()

    x, mask = joined(tensors, "x"), joined(tensors, "mask")
    columns = {feature["name"]: (i, feature) for i, feature in enumerate(tensors.manifest["features"])}
    for name, count, mean in [("heart_rate", 695, 90.5389), ("creatinine", 251, 1.5694)]:
        column, feature = columns[name]
        observed = x[:, :, column][mask[:, :, column] == 1] * feature["scale"] + feature["mean"]
        assert (len(observed), observed.mean()) == (count, pytest.approx(mean, abs=1e-4))
    assert rows("mimiciv", home, "select count(distinct stay_id), count(*) from diagnoses") == [(47, 1665)]


def test_eicu(real_data, home, tmp_path):
    tensors = survhouse.run("eicu", real_data / "eicu-demo", tmp_path, home=home)
    assert [len(tensors[split]) for split in SPLITS] == [1132, 268, 222]
    assert len(set(joined(tensors, "patient_ids"))) == 1328
    durations, events = joined(tensors, "durations"), joined(tensors, "events")
    assert (durations[events == 0] < 240).sum() == 19
    assert (events.sum(), durations[events == 1].sum()) == (111, pytest.approx(11402.75))
    every_stay = "select count(*), count(distinct stay_id) from (select stay_id from cohort union all {})"
    assert rows("eicu", home, every_stay.format("select stay_id from exclusions")) == [(2520, 2520)]


def test_eicus_labs_are_what_the_hospitals_reported(real_data, home):
    """The counts are of the rows drawn before the stay ended."""
    survhouse.build("eicu", real_data / "eicu-demo", home=home)
    reported = f"""
        select patientunitstayid as stay_id, floor(labresultoffset / 60) as hour,
            labresulttext::double as number
        from '{real_data}/eicu-demo/lab.csv.gz' where labname = '{{}}' and {{}}"""
    for name, condition, feature, factor, count in [
        ("CRP", "labmeasurenameinterface ilike 'mg/l'", "crp", 1, 3),
        ("magnesium", "labmeasurenameinterface = 'meq/L'", "magnesium", 24.305 / 20, 12),
        ("FiO2", "labresult > 100", "fio2", 1, 11),
        ("Base Deficit", "true", "base_excess", -1, 56),
    ]:
        query = f"""
            select count(*), count(*) filter ({factor} * number between lowest - 0.001 and highest + 0.001)
            from ({reported.format(name, condition)}) join readings using (stay_id, hour)
            where feature = '{feature}'"""
        assert rows("eicu", home, query) == [(count, count)]


@pytest.mark.parametrize(("dataset", "counts"), [("mimiciv", [34, 7, 76]), ("eicu", [325, 111, 1186])])
def test_death_or_discharge(real_data, home, dataset, counts):
    survhouse.build(dataset, real_data / DEMOS[dataset], {"outcome": "death_or_discharge"}, home=home)
    by_event = rows(dataset, home, "select count(*) from labels group by event order by event")
    assert [count for (count,) in by_event] == counts


@pytest.mark.parametrize(("dataset", "stays", "events"), [("mimiciv", 85, 4), ("eicu", 1560, 114)])
def test_survbench_preset(real_data, home, tmp_path, capsys, dataset, stays, events):
    tensors = survhouse.run(dataset, real_data / DEMOS[dataset], tmp_path, preset="survbench", home=home)
    assert (len(joined(tensors, "events")), joined(tensors, "events").sum()) == (stays, events)
    assert tensors.train.x.shape[1] == 6
    dynamic = {feature["name"] for feature in tensors.manifest["features"] if feature["kind"] == "dynamic"}
    assert len(dynamic) == 22 if dataset == "mimiciv" else "lab.MCH [pg]" in dynamic
    assert tensors.manifest["caveats"]
    assert "require_at_risk" in capsys.readouterr().out
