"""dbt as `survhouse run` starts it. Progress goes to stderr, and the reason for a failure to stdout."""

import atexit
import gc
import logging
import os
import signal
import sys
import time
from threading import Thread
from typing import Any

NOTABLE_SECONDS = 2


def _end_with(parent: int) -> None:
    """Left alone, dbt would hold the warehouse's lock long after its build was killed."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def become_child() -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # end at once, in silence: the parent answers Ctrl-C
    Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    # Once the build is killed, its closed pipe and dbt's leftover semaphores are no news.
    logging.raiseExceptions = False
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
    os.umask(0o077)
    # dbt's parsing makes many objects and little garbage, so frequent collections are waste.
    gc.set_threshold(5_000_000)
    atexit.register(gc.freeze)  # and so is the one at exit


def invoke_dbt() -> bool:
    """Run this process's arguments. The first fault is the cause: dbt then cancels the other steps."""
    from dbt.cli.main import dbtRunner

    from dbt_survhouse.refusals import told
    from survhouse.warehouse.build import ONLY_OUR_STEPS

    faults = []

    def watch(event: Any) -> None:
        if event.info.name != "NodeFinished":
            return
        node, result = event.data.node_info, event.data.run_result
        if result.status in ("error", "fail"):
            faults.append(f"The test {node.node_name} failed. " * (result.status == "fail") + result.message)
        elif result.status == "warn":
            print(f"warning: {node.node_name}: {result.message}", file=sys.stderr)
        elif result.message == "read":
            print(
                f"Read {node.node_name.partition('__')[2]} in {result.execution_time:.1f} s", file=sys.stderr
            )
        elif result.execution_time > NOTABLE_SECONDS and result.message != "unchanged":
            print(f"Built {node.node_name} in {result.execution_time:.1f} s", file=sys.stderr)

    outcome: Any = dbtRunner(callbacks=[watch]).invoke(sys.argv[1:])
    if not outcome.success:
        hooks = [step.message for step in outcome.result or [] if step.status == "error"]
        fault = str([*faults, *hooks, outcome.exception][0])
        ours = [message for message in told if message.partition("\n")[0] in fault]
        print(ours[0] if ours else fault.partition(" SQLSTATE: ")[0])  # Spark's plan and trace follow that
    elif all(_is_ours(step.node) for step in outcome.result):
        print(ONLY_OUR_STEPS)
    return outcome.success


def _is_ours(node: Any) -> bool:
    """Whether a step follows from files and settings alone. A clone's own models are in our package too."""
    kind = "hook" if node.resource_type == "operation" else node.config.materialized
    is_cached = kind in ("cached_view", "cached_table", "shared_table", "raw_table", "ephemeral", "hook")
    return kind == "seed" or (is_cached and node.package_name == "survhouse")


if __name__ == "__main__":
    become_child()
    sys.exit(not invoke_dbt())
