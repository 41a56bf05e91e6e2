import os
import sys

import pytest
from hypothesis import settings

from simcore.stan import toolchain
from tests.tiers import is_slow

os.environ["NUISANCE_LAB_STAN"] = str(toolchain.folder())  # where `make test` put it, whatever each test's home
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if is_slow(item):
        item.add_marker("slow")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an empty run-time folder."""
    monkeypatch.setenv("NUISANCE_LAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """AppTest leaves its page behind as `__main__`, which every worker process started later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def stan(missing):
    if not all(toolchain.executable(program).exists() for program in ("fast", "rowwise")):
        missing("Stan is not set up: run `nuisance-lab install-stan --rowwise`.")


@pytest.fixture(scope="session")
def missing():
    """Call when an outside program is not there: a skip, but a failure in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip
