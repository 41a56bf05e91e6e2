"""What earlier releases stored still opens whole. Add a sample for each new format version, and change none."""

import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from simcore import InputError, RealLearners, Table2, read_graph, run_learners, run_stan
from simcore.graphs.link import from_link
from simcore.room.store import Room
from simcore.runtime.database import Damaged
from simcore.runtime.jobs.store import Store
from tests.support import ROOT, run_command

STORED = ROOT / "tests" / "stored"


@pytest.fixture(autouse=True)
def restored(home):
    home.mkdir()
    for name in ("runs", "room"):
        with closing(sqlite3.connect(home / f"{name}.sqlite")) as database:
            database.executescript((STORED / f"{name}-1.sql").read_text())


def test_a_stan_run_of_format_1_is_found_by_its_request_without_stan(monkeypatch, tmp_path):
    monkeypatch.setenv("NUISANCE_LAB_STAN", str(tmp_path))
    table = run_stan(Table2(n=100, confounded=True, replicates=2, controls="Z")).estimates()
    assert table.term.tolist() == ["X", "Z", "intercept", "sigma"] * 2
    assert table.estimate[[0, 5]].tolist() == [-0.5379491810264955, 0.5091145840439748]
    assert Store().draws(Store().jobs()[0], 0).shape == (4, 4, 2)  # the sample's draws are cut short


def dumped(path):
    with closing(sqlite3.connect(path)) as database:
        rows = [database.execute(f"SELECT * FROM {table}").fetchall() for table in ("jobs", "fits", "draws")]
        columns = [row[1] for row in database.execute("PRAGMA table_info(fits)")]
        return database.execute("PRAGMA user_version").fetchone()[0], columns, rows


def test_runs_of_format_1_move_to_format_2_whole_and_only_with_a_write_that_succeeds(home):
    before, store = dumped(path := home / "runs.sqlite"), Store()
    assert store.job(store.jobs()[0].id).state == "done"
    with pytest.raises(KeyboardInterrupt), store.database.open(write=True):
        raise KeyboardInterrupt
    assert (dumped(path), before[0]) == (before, 1)
    store.delete("no such job")
    replace(store.database, path=home / "new.sqlite").discard(Damaged("nothing", "jobs", 0))
    assert dumped(path) == (2, dumped(home / "new.sqlite")[1], before[2])
    assert store.job(store.jobs()[0].id).state == "done"


def test_runs_of_format_2_are_found_by_their_requests(home):
    (home / "runs.sqlite").unlink()
    with closing(sqlite3.connect(home / "runs.sqlite")) as database:
        database.executescript((STORED / "runs-2.sql").read_text())
    assert [(job.request.kind, Store().job(job.id).state) for job in Store().jobs()] == [
        ("learners", "done"),
        ("study", "done"),
    ]
    table = run_learners(RealLearners(n=100, replicates=1)).estimates().set_index(["learner", "cross_fit", "estimator"])
    assert table.estimate["stack", True, "aipw"] == 13.576175828638148
    assert len(Store().jobs()) == 2


def test_a_round_of_format_1_opens():
    (draw,) = Room().draws(Room().current().id, "seat")
    assert (Room().current().revealed, Room().current().plan.truth["Z"]) == (True, 0)
    assert (draw.nickname, draw.expects_hit, draw.result["Z"][0]) == ("early bird", True, 0.30300334383654826)


def test_deleting_the_newest_round_in_a_file_of_format_1_reopens_none():
    room = Room()
    with room.database.open(write=True) as database:
        database.execute("UPDATE rounds SET revealed = 0")
    first = room.current()
    room.open(first.plan)
    room.delete(room.current().id)
    assert (room.current(), room.rounds(), room.damaged()) == (None, [first], [])
    with pytest.raises(InputError, match="closed"):
        room.draw(first, "late", "", True)


def test_a_graph_of_format_1_opens_from_its_file_and_link_with_the_same_coefficients():
    graph = read_graph((STORED / "graph-1.txt").read_text())
    assert graph == read_graph(from_link((STORED / "link-1.txt").read_text().strip()))
    assert (graph.terms, graph.coefficients) == (("X", "a b"), (0.5, 0.5, 0.7574))


def test_the_examples_in_the_docs_run():
    for path in (ROOT / "README.md", ROOT / "docs" / "reference.md"):
        code = "".join(re.findall(r"```python\n(.*?)```", path.read_text("utf-8"), re.S))
        assert "summary()" in code
        exec(code, {"__name__": "__main__"})
    (text,) = re.findall(r"```\n(.*?)```", (ROOT / "docs" / "formats.md").read_text("utf-8"), re.S)
    assert read_graph(text).terms == ("sleep time", "age")


def test_a_hand_in_of_format_1_is_marked_by_a_key_of_format_1(capsys):
    status, out, _ = run_command(capsys, "mark", "sums", STORED / "hand-in-1.json", "--key", STORED / "key-1.json")
    assert status == 0
    assert [line.split() for line in out.splitlines()[1:]] == [
        ["0071", "Ann", "marked", "2027-01-05T19:50:00.000Z", "1", "−0.25***", "0", "B", "1", "none", "2"],
        ["s2", "Bo", "missing", *"--------"],
    ]
