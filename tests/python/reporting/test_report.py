"""Whole reports of synthetic exports, read as a reader would."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html import escape
from xml.etree import ElementTree

import numpy as np
import pytest

import survhouse
from fake_warehouse import seeded_export, seeded_tables, write_warehouse
from survhouse import SurvhouseError
from survhouse.cli import main
from survhouse.predictions import Predictions
from survhouse.reporting import canvas
from survhouse.reporting.cohort import Cohort
from survhouse.reporting.exhibits import Chart
from survhouse.reporting.methods import checksums
from survhouse.reporting.scores import SavedScores
from survhouse.reporting.sections import exhibits
from survhouse.reporting.sweep import read_grid
from survhouse.reporting.wording import MINUS
from survhouse.spreadsheet import read_csv, write_csv

SCRIPT, FORMULA, MATH = "<script>alert(1)</script>", "=1+1", r"$\bad{ 5% & #_$"
CAUSES = ("home", "ward", SCRIPT, FORMULA)
FIRST_ID = 87_650_000


def predictions(tensors, slope):
    test, times = tensors.test, np.linspace(0, tensors.horizon, 21)
    rates = np.exp(slope * test.x[:, :, : len(tensors.causes)].mean(axis=1))[..., None] / 150
    elapsed, total = (times - test.landmarks[:, None, None]).clip(0), rates.sum(axis=1, keepdims=True)
    return Predictions(test.stay_ids, times, rates / total * -np.expm1(-total * elapsed), test.landmarks)


def write_sweep(folder, causes):
    rows = [
        {"loss": loss, "backbone": backbone, "selected_by": "ibs", "cause": cause, "trials": 5}
        | {"ibs": 0.1, "gain": len(loss) / 100 + len(backbone) / 1000, "concordance": 0.7}
        for loss in ("ipcw", "likelihood")
        for backbone in ("mlp", "resnet", "gru", "transformer")
        for cause in causes
    ]
    write_csv(folder / "sweep.csv", list(rows[0]), rows)
    return folder


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Four causes, two landmarks, awkward names, and ids that are easy to search for."""
    root = tmp_path_factory.mktemp("report")
    tables = seeded_tables(3000, causes=CAUSES, landmark_hours=[24, 48])
    renamed = {"vital_0": SCRIPT, "vital_1": FORMULA, "vital_2": MATH, "vital_3": "a very long\nname, " * 9}
    tables["windows"]["feature"] = [renamed[name] for name in tables["windows"]["feature"]]
    for name in ("cohort", "labels", "windows", "statics", "diagnoses"):
        tables[name]["stay_id"] = tables[name]["stay_id"] + FIRST_ID
    tables["cohort"]["patient_id"] = tables["cohort"]["patient_id"] + FIRST_ID
    tables["cohort"]["race"] = ["One of a kind", *tables["cohort"]["race"][1:].tolist()]
    tables["settings"] |= {"cohort_filter": f"stay_id <> {FIRST_ID + 7}", "raw_dir": str(root)}
    tables["raw_files"] = [("patient", str(root / "patient.csv"), 1, 1, "0")]
    tables["dropped_values"] = [(24, FORMULA, "out_of_range", 7), (24, MATH, "out_of_range", 70)]
    tensors = survhouse.export("eicu", root / "tensors", home=write_warehouse(root / "home", **tables))
    models = {"_contrary": predictions(tensors, -1), MATH: predictions(tensors, 1)}
    survhouse.evaluate(tensors, models, root / "scores", by="sex", resamples=20)
    arguments = ["--scores", root / "scores", "--sweep", write_sweep(root, tensors.causes)]
    assert main(["report", *map(str, [tensors.path, *arguments, "--out", root / "out/report.html"])]) == 0
    return root


@pytest.fixture(scope="module")
def tensors(root):
    return survhouse.load(root / "tensors")


def table(root, name):
    return read_csv(root / f"out/report_files/{name}.csv")


def test_every_exhibit_has_its_files_and_the_page_needs_none(root):
    page, files = (root / "out/report.html").read_text(), root / "out/report_files"
    figures = """cohort_flow survival_curve duration_histogram feature_trajectories measurements_per_window
        missingness_and_drift brier_over_time auc_over_time calibration decision_curves censoring_sensitivity
        sweep_grid""".split()  # noqa: SIM905
    names = re.findall(r'<figure id="(\w+)"', page)
    assert {*figures, "baseline_by_outcome", "coverage", "paired_differences", "subgroups"} < set(names)
    for suffix, expected in {"png": figures, "svg": figures, "csv": names, "tex": names}.items():
        assert {file.stem for file in files.glob(f"*.{suffix}")} == set(expected)
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)', page))


def test_no_id_path_or_rare_category_is_in_any_file(root):
    for file in (root / "out").rglob("*.*"):
        text = re.sub(r'base64,[^"]*|\d*\.\d+', "", file.read_text(errors="ignore"))
        assert not re.search(rf"8765\d{{4}}|{re.escape(root.name)}|One of a kind", text), file.name
    assert [row["Out of range"] for row in table(root, "dropped_values")] == ["70", "*"]


def test_users_text_stays_text(root):
    files, page = root / "out/report_files", (root / "out/report.html").read_text()
    assert "<script" not in page and escape(SCRIPT) in page
    assert {SCRIPT, FORMULA, MATH} < set(
        ElementTree.parse(files / "feature_trajectories.svg").getroot().itertext()
    )
    assert "'=1+1" in (files / "dropped_values.csv").read_text()
    assert not any(re.search(r'(?m)(^|,)"?=', file.read_text()) for file in files.glob("*.csv"))
    assert r"\$\textbackslash{}bad\{ 5\% \& \#\_\$ & 70 \\" in (files / "dropped_values.tex").read_text()


def test_numbers_are_those_of_the_rows(root, tensors):
    test = tensors.test
    here, names = test.landmarks == 24, [feature["name"] for feature in tensors.manifest["features"]]
    source = seeded_tables(3000, causes=CAUSES, landmark_hours=[24, 48])
    cohort, windows = source["cohort"], source["windows"]
    ages = cohort["age"][(cohort["split"] == "test") & (cohort["landmark_hours"] == 24)]
    baseline = {row["Characteristic"]: row["Test"] for row in table(root, "baseline_by_split")}
    women = (test.groups["sex"][here] == "F").sum()
    assert baseline["Age"] == f"{ages.mean():.1f} ({ages.std(ddof=1):.1f})"
    assert baseline["F"] == f"{women} ({100 * women / here.sum():.1f})"

    in_ward = np.isin(windows["stay_id"], source["labels"]["stay_id"][source["labels"]["event"] == 2])
    chosen = (
        (windows["feature"] == "vital_1") & (windows["window_index"] == 1) & (windows["landmark_hours"] == 24)
    )
    points = {
        (r["Feature"], r["Outcome"], r["Hours"]): r["Mean"] for r in table(root, "feature_trajectories")
    }
    assert float(points[FORMULA, "Ward", "6"]) == pytest.approx(
        windows["value"][chosen & in_ward].mean(), abs=1e-3
    )

    [missing] = [row for row in table(root, "missingness_and_drift") if row["Feature"] == FORMULA]
    share = 100 * (1 - test.mask[here, :, names.index(FORMULA)].mean())
    assert float(missing["Test: missing (%)"]) == pytest.approx(share, abs=0.051)


def test_a_difference_is_from_the_best_model_whichever_was_given_first(root):
    metrics, rows = read_csv(root / "scores/metrics.csv"), table(root, "paired_differences")
    winners = set()
    for cause, heading, row in zip("1234", rows[::2], rows[1::2], strict=True):
        (lowest, best), (highest, other) = sorted(
            (float(each["value"]), each["model"])
            for each in metrics
            if (each["metric"], each["cause"], each["landmark"]) == ("ibs", cause, "24")
        )
        assert heading["Model"].endswith(f"less {best}") and row["Model"] == other
        value, low, high = map(float, re.findall(r"[+-][\d.]+", row["IBS"].replace(MINUS, "-")))
        assert low < value < high and value == pytest.approx(highest - lowest, abs=1e-4)
        winners.add(best)
    assert len(winners) == 2


def test_no_text_in_a_figure_overlaps_or_is_cut_off(root, tensors):
    parts = exhibits(Cohort(tensors), SavedScores(root / "scores", tensors), read_grid(root, tensors))
    with canvas.house_style():
        for chart in (part for _, part in parts if isinstance(part, Chart)):
            figure, texts = chart.figure, []
            figure.draw_without_rendering()
            for axes in figure.axes:
                texts += [*axes.texts, axes._left_title]
                for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
                    low, high = sorted(axis.get_view_interval())
                    texts += [axis.label, *(t.label1 for t in axis.majorTicks if low <= t.get_loc() <= high)]
            boxes = [t.get_window_extent() for t in texts if t.get_visible() and t.get_text()]
            boxes += [legend.get_window_extent() for legend in figure.legends]
            for box in boxes:
                assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), chart.name
                assert box.count_overlaps(boxes) == 1, chart.name


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_chromium_shows_the_page_wide_and_narrow(root, tmp_path):
    frames = "".join(
        f'<iframe width="{w}" src="{(root / "out/report.html").as_uri()}"></iframe>' for w in (1280, 360)
    )
    (tmp_path / "frames.html").write_text(f"""{frames}<script>onload = () => {{
        document.title = JSON.stringify([0, 1].map(i => frames[i].document).map(page => [
            page.documentElement.scrollWidth - page.documentElement.clientWidth,
            [...page.images].filter(image => image.naturalWidth).length,
            page.scripts.length,
        ]))}}</script>""")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    flags += "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}", (tmp_path / "frames.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True).stdout
    assert json.loads(re.search("<title>(.*)</title>", dom)[1]) == [[0, 12, 0], [0, 12, 0]]


def test_checksums_follow_the_rows_and_not_their_order(tensors):
    def digests(**changes):
        return [row[1] for row in checksums(replace(tensors, test=replace(tensors.test, **changes))).rows]

    lines = [
        f"{stay},{hours},{name}\n"
        for name in ("train", "val", "test")
        for stay, hours in zip(tensors[name].stay_ids, tensors[name].landmarks, strict=True)
    ]
    rows, labels = digests()
    assert rows == hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()
    fields = ("stay_ids", "landmarks", "durations", "events")
    assert digests(**{name: getattr(tensors.test, name)[::-1] for name in fields}) == [rows, labels]
    later = digests(durations=tensors.test.durations + 1 / 60)
    assert later[0] == rows and later[1] != labels


def test_static_features_alone_an_empty_split_and_no_test_events(root, tmp_path):
    tables = seeded_tables(400, timeseries=False, icd=False)
    split = tables["cohort"]["split"]
    split[split == "val"] = "train"
    tables["labels"]["event"][split == "test"] = 0
    tensors = survhouse.export(
        "eicu", tmp_path / "tensors", home=write_warehouse(tmp_path / "home", **tables)
    )
    survhouse.evaluate(tensors, predictions(tensors, 1), tmp_path / "scores", resamples=0)
    out = shutil.copytree(root / "out", tmp_path / "out")
    (out / "report_files/mine.png").touch()
    page = survhouse.report(
        tensors, out / "report.html", tmp_path / "scores", write_sweep(tmp_path, [1])
    ).read_text()
    for text in (
        "no dynamic features",
        "Empty splits: val",
        "No scores are shown for death",
        "no diagnoses",
        "Kaplan",
    ):
        assert text in page
    left = {file.stem for file in out.glob("report_files/*.png")}
    assert left == {"mine", "cohort_flow", "survival_curve", "duration_histogram", "missingness_and_drift"}
    assert len(list(tensors.path.glob("figures/*.png"))) == 3
    with pytest.raises(SurvhouseError, match="was made for causes"):
        survhouse.report(tensors, out / "report.html", root / "scores")
    assert (out / "report.html").read_text() == page


def test_ten_patients_give_only_the_settings(tmp_path):
    page = survhouse.report(seeded_export(tmp_path, stays=10), tmp_path / "report.html").read_text()
    assert re.findall(r'<figure id="(\w+)"', page) == ["settings"]


def test_bad_arguments_are_explained(root, tensors, tmp_path):
    scores = shutil.copytree(root / "scores", tmp_path / "scores")
    (scores / "metrics.csv").write_text("model;value\ncox;0,1\n")
    for message, arguments in {
        "must name an HTML file": {"out": tmp_path},
        "Choose from: 24, 48": {"landmark": 12},
        "has no scores.json": {"scores": tmp_path},
        "metrics.csv was edited": {"scores": scores},
        "sweep.csv is missing": {"sweep": scores},
        "has other causes": {"sweep": write_sweep(tmp_path, [1])},
    }.items():
        with pytest.raises(SurvhouseError, match=message):
            survhouse.report(tensors, **{"out": tmp_path / "report.html", **arguments})
    assert not (tmp_path / "report.html").exists()
