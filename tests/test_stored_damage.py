"""A damaged store or a full disk gives a remedy, and one damaged row hides no other."""

import errno
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from simcore import InputError, Table2, run_stan
from simcore.lessons.exact_study.report import report_on
from simcore.lessons.exact_study.requests import COLUMNS, Request
from simcore.room.store import Room
from simcore.room.words import comparison
from simcore.runtime.database import Database, StorageError
from simcore.runtime.jobs.queue import Queue
from simcore.runtime.jobs.request import Fit
from simcore.runtime.jobs.store import Store
from simcore.ui import job_words
from tests.support import open_page, plan_of, run_command, words
from tests.tasks import until

SMALL = Table2(n=100, replicates=2)
PLAN = plan_of(Table2(n=2500, confounded=True, worlds="fixed"), "Z")
NONSENSE = ["'{'", "'[]'", "'{}'", "'7'", "'null'", "x'00ff'", "CAST(x'ff' AS TEXT)", "-1", "1e300", "2.5", "''"]
with_one_home = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def spoil(store, statement):
    with store.database.open(write=True) as db:
        db.execute(statement)


def finished_job(seed=1):
    """With made-up fits, so that it needs no Stan."""
    store, request = Store(), Request("study", Table2(n=100, replicates=2, seed=seed))
    results, draws = np.ones((len(request.parameters), len(COLUMNS))), np.ones((len(request.parameters), 4, 8))
    store.add(store.submit(request), [Fit(i, *request.key(i), results, draws) for i in range(request.total)], 1)
    store.move(request.id, "done")
    return request.id


def played_round(seats="abc"):
    room = Room()
    room.open(PLAN)
    for seat in seats:
        room.draw(room.current(), seat, seat, True)
    room.reveal(room.current().id)
    return room.current().id


@with_one_home
@given(st.sampled_from(["request", "state", "message", "created", "done", "seconds"]), st.sampled_from(NONSENSE))
def test_whatever_a_jobs_row_holds_it_is_either_usable_or_named_and_can_be_deleted(column, value):
    store = Store()
    sound, other = finished_job(1), finished_job(2)
    spoil(store, f"UPDATE jobs SET {column} = {value} WHERE id = '{other}'")
    for job in store.jobs():
        assert job_words.record(job)
        assert job_words.status(job, store.waiting(), {})
    if store.job(other) is None:
        (row,) = store.damaged()
        assert other in row.name
        store.database.discard(row)
    else:
        assert column in ("message", "created", "done", "seconds")
        store.delete(other)
    assert ([job.id for job in store.jobs()], store.damaged()) == ([sound], [])


@pytest.mark.parametrize(
    "change", ["results = substr(results, 9)", "results = 'text'", "replicate = 'x'", "number = 99", "number = 0.5"]
)
def test_a_damaged_fit_is_named_and_left_out_until_resuming_replaces_it(change):
    store, job = Store(), finished_job()
    spoil(store, f"UPDATE fits SET {change} WHERE number = 1")
    found = store.job(job)
    assert (found.state, found.done, "fit 2." in found.message) == ("failed", 3, True)
    assert store.fits(found)[0][:, 0].tolist() == [0, 2, 3]
    assert store.numbers_with_draws(found) == [0, 2, 3]
    assert report_on(found).summary.replicates.sum() == 3 * 5
    store.submit(found.request)
    store.add(job, [Fit(1, *found.request.key(1), store.fits(found)[1][0])], 1)
    store.move(job, "done")
    assert (store.job(job).state, store.job(job).done) == ("done", 4)


def test_past_runs_says_beside_the_download_that_damaged_fits_are_left_out():
    finished_job(1)
    spoil(Store(), f"UPDATE fits SET results = x'00' WHERE number = 1 AND job = '{finished_job(2)}'")
    rows = [text.value for text in open_page("exact_study", tab="runs").text if "·" in text.value]
    assert "failed · 3 fits\nStored fits are damaged, and left out: 1 in all" in rows[0]
    assert rows[-1].endswith("done · 4 fits")


def test_the_same_command_mends_a_damaged_job_and_gives_the_same_numbers(stan):
    before = run_stan(SMALL).estimates()
    for damage in ("UPDATE fits SET results = x'00' WHERE number = 2", "UPDATE jobs SET request = '{'"):
        spoil(Store(), damage)
        assert run_stan(SMALL).estimates().equals(before)


def test_the_queue_passes_over_a_damaged_job(stan):
    damaged = Store().submit(Request("study", Table2()))
    spoil(Store(), f"UPDATE jobs SET request = 'x' WHERE id = '{damaged}'")
    job = Store().submit(Request("study", SMALL))
    with Queue(workers=1).serving() as queue:
        until(lambda: queue.job(job).state == "done")


@pytest.mark.parametrize("change", ["draws = substr(draws, 5)", "draws = x''", "draws = 'text'", "chains = 0"])
def test_damaged_draws_are_named_and_the_other_fits_stay_in_reach(change):
    job = finished_job()
    spoil(Store(), f"UPDATE draws SET {change} WHERE number = 0")
    page = open_page("exact_study", run=job, tab="fit")
    assert "The draws of fit 1 are damaged" in words(page)
    assert len(page.selectbox[0].options) == 4


@with_one_home
@given(
    st.sampled_from(["design", "opened", "revealed"]),
    st.sampled_from(NONSENSE)
    | st.builds(
        "json_set(design, '$.{}', json({}))".format,
        st.sampled_from(["lesson", "settings", "settings.n", "scenario", "focus", "truth", "truth.Z"]),
        st.sampled_from(["'[]'", "'null'", "'\"x\"'", "'{\"a\": 1}'", "'[100, 200]'"]),
    ),
)
def test_whatever_a_rounds_row_holds_it_is_either_usable_or_named_and_can_be_deleted(column, value):
    room = Room()
    sound = room.rounds()[0].id if room.rounds() else played_round()
    other = played_round("a")
    spoil(room, f"UPDATE rounds SET {column} = {value} WHERE id = {other}")
    assert comparison([(round_, room.draws(round_.id)) for round_ in room.rounds()])
    if room.current() is None:
        (row,) = room.damaged()
        assert row.name == f"Round {other}"
        room.database.discard(row)
    else:
        assert column != "design"
        room.delete(other)
    assert ([round_.id for round_, _ in room.played("a")], room.damaged()) == ([sound], [])


@pytest.mark.parametrize(
    "change",
    [
        *("result = '{'", "result = '{}'", "result = json_set(result, '$.Z', json('[1.0]'))", "number = 'x'"),
        *("result = json_set(result, '$.Z[0]', 'x')", "result = CAST(x'ff' AS TEXT)", "nickname = x'00'"),
    ],
)
def test_a_damaged_draw_hides_no_other_and_its_student_can_draw_again_once_it_is_deleted(change):
    room, round_id = Room(), played_round()
    spoil(room, "UPDATE rounds SET revealed = 0")
    spoil(room, f"UPDATE draws SET {change} WHERE number = 2")
    assert [draw.number for draw in room.draws(round_id)] == [1, 3]
    with pytest.raises(InputError, match="damaged"):
        room.draw(room.current(), "b", "", True)
    (row,) = room.damaged()
    room.database.discard(row)
    room.draw(room.current(), "b", "", True)
    assert [draw.number for draw in room.draws(round_id)] == [1, 2, 3]


def overwrite(path):
    path.write_bytes(b"This is not a database. " * 100)


def truncate(path):
    path.write_bytes(path.read_bytes()[:5000])


def drop_a_table(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("DROP TABLE jobs")


@pytest.mark.parametrize("damage", [overwrite, truncate, drop_a_table])
def test_a_damaged_file_is_left_alone_and_the_command_gives_a_remedy_that_works(capsys, damage):
    finished_job()
    damage(path := Store().database.path)
    damaged = path.read_bytes()
    status, out, err = run_command(capsys, "stan", "--n", 100, "--replicates", 2)
    assert (status, out, err.count("\n"), path.read_bytes()) == (1, "", 1, damaged)
    assert str(path) in err
    assert "move the file to another folder" in err
    path.rename(path.parent.parent / path.name)
    assert Store().job(finished_job()).state == "done"


@pytest.mark.parametrize("tab", ["results", "runs"])
@pytest.mark.parametrize("damage", [overwrite, truncate, drop_a_table])
def test_the_exact_page_gives_the_remedy_for_a_damaged_file_once_and_raises_nothing(damage, tab):
    job = finished_job()
    damage(Store().database.path)
    said = words(open_page("exact_study", run=job, tab=tab))
    assert said.count("move the file to another folder") == 1
    assert "was deleted" not in said


def test_a_full_disk_says_so_and_loses_nothing(monkeypatch):
    job, prepare = finished_job(), Database._prepare

    def no_more_pages(self, connection):
        prepare(self, connection)
        connection.execute("PRAGMA max_page_count = 1")

    monkeypatch.setattr(Database, "_prepare", no_more_pages)
    with pytest.raises(StorageError, match="Free some space"):
        finished_job(2)
    assert Store().job(job).done == 4


@pytest.mark.parametrize(("code", "remedy"), [(errno.ENOSPC, "Free some space"), (errno.EROFS, "NUISANCE_LAB_HOME")])
def test_a_round_that_cannot_be_stored_leaves_the_page_whole_and_gives_the_remedy(monkeypatch, code, remedy):
    def refuse(*arguments, **options):
        raise OSError(code, "refused")

    monkeypatch.setattr("simcore.ui.host.shared", lambda: False)
    page = open_page("room")
    monkeypatch.setattr(Path, "mkdir", refuse)
    next(button for button in page.button if button.label == "Open a round").click().run()
    assert not page.exception
    assert remedy in words(page)
