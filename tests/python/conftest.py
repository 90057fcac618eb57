import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from survhouse.warehouse import build

SLOWEST = ("test_engines", "test_proofs", "test_study", "test_build_faults", "test_meds", "test_models")


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that both workers finish together."""
    items.sort(key=lambda item: SLOWEST.index(item.path.stem) if item.path.stem in SLOWEST else len(SLOWEST))


@pytest.fixture(scope="session")
def real_data():
    """The folder of open demo data sets."""
    if "SURVHOUSE_TEST_DATA" not in os.environ:
        pytest.skip("SURVHOUSE_TEST_DATA does not name the folder of open demos (see docs/development.md)")
    return Path(os.environ["SURVHOUSE_TEST_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def parse_each_project_once(tmp_path_factory):
    """Parsing is half of a small build. dbt itself checks that an earlier parse still holds."""
    kept = tmp_path_factory.mktemp("parsed")

    def run(command, **options):
        values = [command[command.index(name) + 1] for name in ("--project-dir", "--target", "--vars")]
        earlier = kept / str(hash(tuple(values)))
        parsed = Path(command[command.index("--target-path") + 1], "partial_parse.msgpack")
        if earlier.exists():
            shutil.copy(earlier, parsed)
        done = subprocess.run(command, **options)
        if parsed.exists():
            shutil.copy(parsed, earlier)
        return done

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "subprocess", SimpleNamespace(run=run, PIPE=subprocess.PIPE))
        yield
