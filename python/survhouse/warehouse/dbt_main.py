"""dbt's own command line, as `build` starts it."""

import atexit
import gc
import logging
import os
import signal
import sys
import time
from threading import Thread
from typing import Any


def _end_with(parent: int) -> None:
    """Left alone, dbt would hold the warehouse's lock long after its build was killed."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def become_child() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # `build` answers Ctrl-C, and ends this process
    Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    # Once the build is killed, its closed pipe and dbt's leftover semaphores are no news.
    logging.raiseExceptions = False
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
    os.umask(0o077)
    # dbt's imports and parsing make many objects and little garbage, so frequent collections are waste.
    gc.set_threshold(5_000_000)
    atexit.register(gc.freeze)  # and so is the one at exit


def invoke_dbt() -> bool:
    """Run this process's arguments. A failure is told at once, since cancelling other steps can fail too."""
    from dbt.cli.main import dbtRunner
    from dbt.events.types import RunResultError
    from dbt_common.events.functions import fire_event

    def tell_failure(event: Any) -> None:
        if event.info.name == "NodeFinished" and event.data.run_result.status in ("error", "fail"):
            fire_event(RunResultError(msg=event.data.run_result.message))

    return dbtRunner(callbacks=[tell_failure]).invoke(sys.argv[1:]).success


if __name__ == "__main__":
    become_child()
    sys.exit(not invoke_dbt())
