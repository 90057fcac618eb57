"""dbt's own command line, as `build` starts it."""

import gc
import logging
import os
import signal
import time
from threading import Thread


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
    gc.set_threshold(1_000_000)


if __name__ == "__main__":
    become_child()
    from dbt.cli.main import cli

    cli()
