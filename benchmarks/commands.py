"""Time every command on eICU files, in the order that a user runs them.

python benchmarks/commands.py RAW SCRATCH
"""

import sys
from pathlib import Path

from timing import measure, survhouse_command

if __name__ == "__main__":
    raw, scratch = map(Path, sys.argv[1:])
    tensors, model, scores = scratch / "tensors", scratch / "blend", scratch / "scores"
    commands = {
        "--help": survhouse_command("--help"),
        "train --help": survhouse_command("train", "--help"),
        "check": survhouse_command("check", "eicu", "--raw", raw),
        "run": survhouse_command("run", "eicu", "--raw", raw, "--out", tensors),
        "run, nothing changed": survhouse_command("run", "eicu", "--raw", raw, "--out", tensors),
        "export_tensors": [sys.executable, "-m", "export_tensors", "--dataset=eicu", f"--out={tensors}"],
        "sql": survhouse_command("sql", "eicu", "select feature, avg(value) from windows group by feature"),
        "inputs": survhouse_command("inputs", "eicu", "--out", scratch / "inputs"),
        "train": survhouse_command("train", tensors, "--out", model),
        "predict": survhouse_command("predict", model, "eicu", "--out", scratch / "predicted"),
        "evaluate": survhouse_command("evaluate", tensors, model, "--out", scores),
        "report": survhouse_command("report", tensors, "--scores", scores, "--out", scratch / "report.html"),
    }
    for name, command in commands.items():
        print(name, measure(command, {"SURVHOUSE_HOME": str(scratch / "warehouse")}), flush=True)
