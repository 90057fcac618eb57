"""Time `survhouse run` cold and after changed settings, beside SurvBench or mimic-code on the same files.

    python benchmarks/pipeline.py eicu --share 0.5 --scratch /tmp/bench --survbench ../SurvBench
    python benchmarks/pipeline.py mimiciv --raw /data/mimic-iv-demo --tiles 200 --scratch /tmp/bench
    python benchmarks/pipeline.py mimiciv --raw /data/demo --scratch /tmp/bench --mimic-code ../mimic-code

Without --raw the files are synthetic. Each time is one whole command, start-up included.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import duckdb
import mimic_code
import numpy as np
import yaml
from timing import measure, survhouse_command

import survhouse
from survhouse.ingest.files import raw_tables, settings_for
from survhouse.ingest.integrity import CHECKSUMS, checksum
from survhouse.settings.survbench_config import translate

FULL_STAYS = {"eicu": 200_859, "mimiciv": 94_458, "mcmed": 118_385}
CHANGES = {
    "horizon": {"max_horizon_hours": 168},
    "windows": {"num_windows": 3},
    "cohort": {"min_age": 40},
    "split": {"seed": 1},
}
ED_CHANGES = CHANGES | {"horizon": {"max_horizon_hours": 12}, "windows": {"num_windows": 1}}
CONCEPTS = {"treatments": True, "scores": True}
CONCEPT_CHANGES = {
    "outcome": {"outcome": "aki"},
    "filter": {"cohort_filter": "max_ventilated > 0"},
    "landmark": {"landmark_hours": 48},
}
IDS = ("subject_id", "hadm_id", "stay_id", "specimen_id", "micro_specimen_id")


def files_of(dataset: str, raw: Path, **settings: object) -> dict[str, Path]:
    tables = raw_tables(settings_for(dataset, {"raw_dir": str(raw), **settings})).values()
    return {table.name: table.find() for table in tables if table.is_needed}


def tile(paths: Iterable[Path], copies: int, out: Path) -> None:
    """MIMIC-IV's files repeated under new ids. Up to 214 copies, these fit its 32-bit columns."""
    out.mkdir(parents=True, exist_ok=True)
    for path in paths:
        if (out / path.name).exists():
            continue
        rows = duckdb.read_csv(str(path), all_varchar=True, quotechar='"', escapechar='"')
        ids = [name for name in IDS if name in rows.columns]
        moved = ", ".join(f"{name}::bigint % 10_000_000 + 10_000_000 * copy as {name}" for name in ids)
        tiled = f"select rows.* replace ({moved}) from range({copies}) as copies (copy), rows"
        duckdb.sql(tiled).write_csv(str(out / "unfinished"), compression="gzip")
        (out / "unfinished").rename(out / path.name)
    if not (out / CHECKSUMS).exists():  # as a download has
        (out / CHECKSUMS).write_text("".join(f"{checksum(path)} {path.name}\n" for path in out.glob("*.gz")))


def run_ours(dataset: str, raw: Path, work: Path, settings: dict[str, object]) -> dict[str, float | str]:
    options = [f"--set={name}={value}" for name, value in settings.items()]
    command = survhouse_command("run", dataset, "--raw", raw, "--out", work / "ours", *options)
    result = measure(command, {"SURVHOUSE_HOME": str(work / "warehouse")})
    return result | columns_in(work / "ours", dataset)


def run_peer(dataset: str, raw: Path, work: Path, checkout: Path) -> dict[str, float | str]:
    """Its shipped config, with our paths and radiology off."""
    config = yaml.safe_load((checkout / f"configs/{dataset}_config.yaml").read_text())
    files = files_of(dataset, raw)
    for key, name in config["dataset"]["files"].items():
        (table,) = translate({"dataset": {"files": {key: name}}}, dataset)["files"]
        config["dataset"]["files"][key] = str(files.get(table, name))
    config["dataset"]["base_dir"], config["output"]["dir"] = str(raw), str(work / "peer")
    config["modalities"]["radiology"] = False
    (work / "peer.yaml").write_text(yaml.safe_dump(config))
    script = checkout / "scripts/run_preprocessing.py"
    result = measure(
        [sys.executable, str(script), "--config", str(work / "peer.yaml")], {"TQDM_DISABLE": "1"}
    )
    return result | columns_in(work / "peer", dataset)


def columns_in(tensors: Path, dataset: str) -> dict[str, float | str]:
    path = tensors / f"x_train_{dataset}.npy"
    return {"columns": np.load(path, mmap_mode="r").shape[-1]} if path.exists() else {}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dataset", choices=FULL_STAYS)
    parser.add_argument("--scratch", type=Path, required=True, help="a folder for files; raw ones are reused")
    parser.add_argument("--share", type=float, default=0.05, help="of the real number of stays")
    parser.add_argument("--raw", type=Path, help="use these files")
    parser.add_argument("--tiles", type=int, help="repeat --raw, which must be MIMIC-IV, this many times")
    parser.add_argument("--survbench", type=Path, help="a checkout of munibmesinovic/SurvBench")
    parser.add_argument("--mimic-code", type=Path, help="a checkout of it; turns on treatments and scores")
    parser.add_argument("--preset", help="survbench, where our defaults have fewer features than it has")
    parser.add_argument("--cold-only", action="store_true", help="skip the changed settings")
    args = parser.parse_args()
    dataset, scratch = args.dataset, args.scratch.resolve()

    settings: dict[str, object] = {"preset": args.preset} if args.preset else {}
    changes: Mapping[str, Any] = ED_CHANGES if dataset == "mcmed" else CHANGES
    if args.mimic_code:
        settings, changes = settings | CONCEPTS, CONCEPT_CHANGES

    if args.tiles:
        theirs = mimic_code.tables(args.mimic_code) if args.mimic_code else {}
        paths = [mimic_code.file_of(table, args.raw) for table in theirs]
        raw = scratch / f"{dataset}-x{args.tiles}"
        tile([*files_of(dataset, args.raw, **settings).values(), *paths], args.tiles, raw)
    elif args.raw:
        raw = args.raw.resolve()
    elif not (raw := scratch / f"{dataset}-{args.share}").exists():
        survhouse.synth(dataset, raw, stays=round(FULL_STAYS[dataset] * args.share), seed=1)
    work = scratch / "work"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)

    def show(step: str, result: dict[str, float | str]) -> None:
        print(json.dumps({"raw": raw.name, "step": step, **result}), flush=True)

    show("cold", run_ours(dataset, raw, work, settings))
    if not args.cold_only:
        for name, change in changes.items():
            settings |= change
            show(f"changed {name}", run_ours(dataset, raw, work, settings))
    if zipped := [str(path) for path in files_of(dataset, raw, **settings).values() if path.suffix == ".gz"]:
        show("gzip -dc", measure(["gzip", "-dc", *zipped]))
    if args.survbench:
        show("SurvBench", run_peer(dataset, raw, work, args.survbench.resolve()))
    if args.mimic_code:
        arguments = [mimic_code.__file__, args.mimic_code, raw, work / "mimic-code.duckdb"]
        show("mimic-code", measure([sys.executable, *map(str, arguments)]))


if __name__ == "__main__":
    main()
