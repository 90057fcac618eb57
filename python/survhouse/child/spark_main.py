"""`dbt build` on Spark and then the fetch, in one process, since a local session's catalog ends with it."""

import os
import sys
import warnings
from contextlib import suppress

import duckdb
from dbt.adapters.factory import get_adapter_by_type
from dbt_common.exceptions import DbtRuntimeError
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from survhouse.child.dbt_main import become_child, invoke_dbt
from survhouse.errors import SurvhouseError
from survhouse.spark.fetch import fetch
from survhouse.warehouse.connection import engine_options, open_file, warehouse_path


def main() -> int:
    become_child()
    # Java writes to descriptor 2. Its notices join stdout, which is shown only for an unexplained failure.
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1)
    os.dup2(1, 2)
    PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True  # it repeats each error with a trace
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # we use none
    try:
        # Opened first, so that its lock keeps a second build out of the same schema.
        with open_file(warehouse_path(os.environ["SURVHOUSE_DATASET"]), engine_options()) as con:
            if not invoke_dbt():
                return 1
            fetch(get_adapter_by_type("spark"), con, os.environ["SURVHOUSE_STUDY"])
    except (
        SurvhouseError,
        DbtRuntimeError,
        PySparkException,
        Py4JError,
        duckdb.IOException,
        duckdb.CatalogException,
    ) as error:
        print(error)
        return 1
    finally:
        with suppress(PySparkException, Py4JError):  # other connection methods have no session
            SparkSession.active().stop()
    return 0


if __name__ == "__main__":
    sys.exit(main())
