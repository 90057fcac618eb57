import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of open demo data sets."""
    if "SURVHOUSE_TEST_DATA" not in os.environ:
        pytest.skip("SURVHOUSE_TEST_DATA does not name the folder of open demos (see docs/development.md)")
    return Path(os.environ["SURVHOUSE_TEST_DATA"]).resolve()
