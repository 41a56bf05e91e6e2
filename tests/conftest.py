import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an empty run-time folder."""
    monkeypatch.setenv("NUISANCE_LAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def missing():
    """Call when an outside program is not there: a skip, but a failure in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip
