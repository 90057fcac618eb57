"""dbt's own command line, as `build` starts it."""

import gc
import os

if __name__ == "__main__":
    os.umask(0o077)
    # dbt's imports and parsing make many objects and little garbage: collecting as often as Python does is waste.
    gc.set_threshold(1_000_000)
    from dbt.cli.main import cli

    cli()
