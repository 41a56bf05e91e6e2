import os
import sqlite3
from dataclasses import replace

import diskcache
import numpy as np
import pandas as pd
import pytest

from simcore import Table2
from simcore.core.export import arrow
from simcore.runtime import cache

TABLE = pd.DataFrame({"flag": [True, False], "n": [1, 2], "term": ["X", "Z"], "value": [0.123456, np.nan]})


def computes(request="request", table=TABLE):
    """Whether the cache had to compute. Either way the answer must be right."""
    calls = []
    pd.testing.assert_frame_equal(cache.cached(request, lambda: calls.append(1) or arrow(table)).to_pandas(), table)
    return bool(calls)


def reopen():
    cache._open(cache.home() / "results").close()
    cache._open.cache_clear()


def test_a_result_is_reused_only_for_the_same_settings_and_code(monkeypatch):
    assert [computes(Table2()), computes(Table2(n="2500,5000,1e4")), computes(Table2(seed=2))] == [True, False, True]
    monkeypatch.setattr(cache, "code_version", lambda: "edited")
    assert computes(Table2())


def test_a_users_edited_subclass_never_gets_or_leaves_an_old_summary():
    def edited(shift):
        def parts(self, progress):
            for part in Table2.parts(self, progress):
                yield replace(part, values=part.values | {"estimate": part.values["estimate"] + shift})

        return type("Table2", (Table2,), {"parts": parts})

    first, second, ours = (kind(replicates=5).summary().bias for kind in (edited(1), edited(2), Table2))
    np.testing.assert_allclose([first - ours, second - first], 1)


def test_nothing_is_cached_once_the_source_is_edited_under_a_running_process(tmp_path, monkeypatch):
    source = tmp_path / "module.py"
    source.touch()
    monkeypatch.setattr(cache, "SOURCES", cache._modified([source]))
    assert [computes(), computes()] == [True, False]
    os.utime(source, (0, 0))
    assert [computes(), computes()] == [True, True]


def test_the_code_version_follows_the_source(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SOURCES", [tmp_path / "module.py"])
    versions = set()
    for source in ("a = 1", "a = 2"):
        (tmp_path / "module.py").write_text(source)
        versions.add(cache.code_version.__wrapped__())
    assert len(versions) == 2


def test_a_corrupt_database_is_replaced(home):
    computes()
    reopen()
    (home / "results" / "cache.db").write_bytes(b"rubbish" * 1000)
    assert [computes(), computes()] == [True, False]


@pytest.mark.parametrize("damage", [lambda b: b[:-20], lambda b: b.replace(np.float64(0.123456).tobytes(), bytes(8))])
def test_a_damaged_value_is_a_miss(home, damage):
    computes()
    with sqlite3.connect(home / "results" / "cache.db") as database:
        (value,) = database.execute("SELECT value FROM Cache").fetchone()
        database.execute("UPDATE Cache SET value = ?", [damage(value)])
    assert computes()


def test_a_planted_pickle_is_never_loaded(home, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    computes()
    with diskcache.Cache(home / "results") as plain:
        plain[next(iter(plain))] = Trap()
    assert computes()
    assert not (tmp_path / "sprung").exists()


def test_a_folder_that_cannot_be_made_costs_only_time(home):
    home.write_text("a file is in the way")
    assert [computes(), computes()] == [True, True]


@pytest.mark.parametrize("pragma", ["query_only = ON", "max_page_count = 1"])
def test_a_read_only_or_full_database_costs_only_time(home, pragma):
    computes()
    cache._open(home / "results")._sql(f"PRAGMA {pragma}")
    large = pd.DataFrame({"value": np.arange(3000.0)})
    assert [computes("large", large), computes("large", large)] == [True, True]


def test_the_cache_stays_under_its_limit_and_keeps_the_newest(home, monkeypatch):
    monkeypatch.setattr(cache, "SIZE_LIMIT", 2_000_000)
    large = pd.DataFrame({"value": np.arange(10_000.0)})
    for request in range(100):
        computes(request, large)
    assert sum(path.stat().st_size for path in home.rglob("*.val")) <= 2_000_000
    assert [computes(99, large), computes(0, large)] == [False, True]
