"""Time whole commands, start-up included."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

MEMORY_RESERVE = 1e9


def survhouse_command(*words: object) -> list[str]:
    return [sys.executable, "-m", "survhouse", *map(str, words)]


def measure(command: list[str], environment: dict[str, str] | None = None) -> dict[str, float | str]:
    """Wall time, CPU time, and the peak of the summed resident memory of the process and its children."""
    start, peak, outcome = time.perf_counter(), 0, "done"
    cpu_before = _cpu_of_children()
    process = psutil.Popen(command, env=os.environ | (environment or {}), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        if psutil.virtual_memory().available < MEMORY_RESERVE:
            process.kill()
            outcome = "out of memory"
        time.sleep(0.05)
    if process.returncode and outcome == "done":
        outcome = "failed"
    return {
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(_cpu_of_children() - cpu_before, 1),
        "peak_gb": round(peak / 1e9, 2),
        "outcome": outcome,
    }


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system
