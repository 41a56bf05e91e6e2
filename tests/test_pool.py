"""The pool, on real processes. A task ends only when the test says so, so nothing here depends on speed."""

import math
import multiprocessing
import os
import subprocess
import sys
import threading
from contextlib import ExitStack

import psutil
import pytest

from simcore.runtime import processes
from simcore.runtime.memory import Memory
from simcore.runtime.pool import Pool
from simcore.runtime.schedule import HOST, Role, Task
from simcore.runtime.worker import WorkerDied
from tests.tasks import Gate, die, die_while_sending, gone, until

ANY = Role(("quick", "doubtful", "long"))
METHODS = [method for method in ("forkserver", "spawn") if method in multiprocessing.get_all_start_methods()]


@pytest.fixture(params=METHODS)
def method(request):
    return request.param


@pytest.fixture
def start(method):
    context = multiprocessing.get_context(method)
    with ExitStack() as pools:
        yield lambda *roles: pools.enter_context(Pool(roles or [ANY], context, memory=Memory(100_000, 100_000)))


def ask(pool, function, *arguments, visitor="Ana", **options):
    return pool.ask(Task(function, arguments, (function, arguments), **options), visitor)


def answer(*arguments, **options):
    return ask(*arguments, **options).future.result(60)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows's pipes carry whole messages")
def test_a_worker_killed_halfway_through_sending_loses_nothing(start, tmp_path):
    pool = start()
    assert answer(pool, die_while_sending, tmp_path / "died") == bytes(50_000)
    assert answer(pool, abs, -2) == 2


def test_a_killed_worker_does_not_disturb_the_others(start, tmp_path):
    pool, killed, spared = start(ANY, ANY), Gate(tmp_path / "killed"), Gate(tmp_path / "spared")
    tasks = [ask(pool, killed), ask(pool, spared, visitor="Ben")]
    survivor = spared.process()
    killed.process().kill()
    until(lambda: len(killed.starts()) == 2)
    killed.open(), spared.open()
    assert tasks[0].future.result(60) in killed.starts()
    assert [tasks[1].future.result(60)] == spared.starts() == [survivor.pid]


def test_a_task_that_kills_every_worker_ends_with_a_plain_message(start):
    pool = start()
    with pytest.raises(WorkerDied, match="lack of memory"):
        answer(pool, die)
    assert answer(pool, abs, -2) == 2


def test_errors_reach_the_caller_and_the_pool_goes_on(start):
    pool = start()
    with pytest.raises(ValueError, match=r"math domain|nonnegative"):
        answer(pool, math.sqrt, -1)
    for unpicklable in [(threading.Event,), (id, threading.Lock())]:
        with pytest.raises(TypeError, match="pickle"):
            answer(pool, *unpicklable)
    assert answer(pool, abs, -2) == 2


def test_running_work_stops_when_nobody_awaits_it(start, tmp_path):
    pool, running, waiting = start(), Gate(tmp_path / "running"), Gate(tmp_path / "waiting")
    first, second = ask(pool, running), ask(pool, waiting)
    worker = running.process()
    until(lambda: first.share_done == 0.25)
    pool.leave(second, "Ana")
    pool.leave(first, "Ana")
    assert answer(pool, abs, -2) == 2
    assert gone([worker])
    assert (waiting.starts(), pool.busy) == ([], False)


def test_shared_work_goes_on_for_the_visitor_who_stays(start, tmp_path, monkeypatch):
    monkeypatch.setattr("simcore.runtime.pool.GRACE", 0)
    pool, shared, own = start(ANY, ANY), Gate(tmp_path / "shared"), Gate(tmp_path / "own")
    bens, anas = ask(pool, shared, visitor="Ben"), ask(pool, shared)
    other = ask(pool, own, visitor="Caz")
    worker, others_worker = shared.process(), own.process()
    pool.leave(anas, "Ana")
    pool.leave(other, "Caz")
    until(lambda: gone([others_worker]))  # by now the pool has stopped what it was going to
    shared.open()
    assert [bens.future.result(60)] == shared.starts() == [worker.pid]


def test_a_task_wrongly_thought_quick_makes_way_and_still_finishes(start, tmp_path):
    pool, endless = start(Role(("quick",)), Role(("long",))), Gate(tmp_path / "endless", spins=True)
    mistaken = ask(pool, endless, slow=False)
    assert answer(pool, abs, -2, visitor="Ben") == 2
    endless.open()
    assert mistaken.future.result(60) in endless.starts()


def test_results_are_remembered_unless_they_are_too_large(start):
    pool = start()
    for size, remembered in [(100, True), (200_000, False)]:
        first, second = (answer(pool, os.urandom, size, remember=True) for _ in range(2))
        assert (first == second) == remembered
    assert answer(pool, os.urandom, 50) != answer(pool, os.urandom, 50)


def test_an_idle_worker_gives_its_memory_back(start):
    pool = start(Role(ANY.takes, idle_life=0.01))
    worker = answer(pool, os.getpid)
    until(lambda: not psutil.pid_exists(worker))
    assert answer(pool, abs, -2) == 2


def test_closing_the_pool_ends_its_work(method, tmp_path):
    gate = Gate(tmp_path / "gate")
    with Pool([ANY], multiprocessing.get_context(method)) as pool:
        task, worker = ask(pool, gate, visitor=HOST), gate.process()
    assert task.future.cancelled()
    assert gone([worker])


def test_workers_do_not_outlive_a_killed_parent(method, tmp_path):
    program = f"""
import multiprocessing, sys
from simcore.runtime.pool import Pool
from simcore.runtime.schedule import Role, Task
from tests.tasks import Gate
with Pool([Role(("quick",))], multiprocessing.get_context({method!r})) as pool:
    pool.ask(Task(Gate(sys.argv[1], spins=True), (), 0), "Ana").future.result()
"""
    gate, parent = Gate(tmp_path), subprocess.Popen([sys.executable, "-c", program, tmp_path])
    try:
        gate.process()
        family = psutil.Process(parent.pid).children(recursive=True)
    finally:
        parent.kill()
        parent.wait()
    until(lambda: gone(family))


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("", {}, 64),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "20000 100000"}, 1),
        ("0::/", {"cpu.max": "9900000 100000"}, 64),
        ("0::/class/lab", {"class/cpu.max": "150000 50000", "class/lab/cpu.max": "800000 100000"}, 3),
        ("4:cpuset:/\n2:cpu,cpuacct:/docker/1f", {"cpu/cpu.cfs_quota_us": "200", "cpu/cpu.cfs_period_us": "100"}, 2),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_cpu_quota_limits_the_cores_that_we_count_on(groups, files, cores, tmp_path, monkeypatch):
    for name, text in {"own": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(processes, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(processes, "CGROUPS", tmp_path)
    monkeypatch.setattr(processes, "allowed_cores", lambda: set(range(64)))
    assert processes.cores() == cores
