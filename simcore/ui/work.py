"""Run a page's computation in the worker processes, and remember the results for every visitor."""

import asyncio
import multiprocessing
import pickle
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from simcore.core.inputs import InputError
from simcore.runtime.memory import Memory
from simcore.runtime.pool import Pool
from simcore.runtime.processes import cores
from simcore.runtime.schedule import HOST, Role, Task
from simcore.ui import adjustments
from simcore.ui.host import is_host, seat

T = TypeVar("T")
LONGEST_LINE = 500  # requests of all guests together
MOST_EACH = 20  # requests of one guest
PATIENCE = 0.4  # seconds before a progress bar appears, and between looks at whether the visitor is still there
NEW_BYTES, REUSED_BYTES = 48 * 2**20, 64 * 2**20  # a first screen, the largest usual result, is 0.3 MB
FORKING = "forkserver" in multiprocessing.get_all_start_methods()  # its workers share the loaded libraries
IDLE_LIFE = 5 if FORKING else 120  # seconds. A forked worker starts at once, and a spawned one takes seconds
PRELOAD = ["simcore.teaching.preload"]

_pool: Pool | None = None  # without a server there is none, and work is done on the spot
_guests_waiting: list[str] = []  # one name for each request
_lock = threading.Lock()


@dataclass(frozen=True)
class Asker:
    name: str  # the same for all of one browser's tabs
    session: str | None


def roles(cores: int) -> list[Role]:
    """One worker for the host, some for quick tasks, some for long ones, and one to try those that may be either."""
    return [
        Role(("quick", "doubtful", "long"), host_only=True, standby=True),
        Role(("quick",), niceness=5, standby=True),
        *[Role(("quick",), niceness=5)] * min(cores, 3),
        Role(("doubtful",), niceness=12, idle_life=120),
        *[Role(("doubtful", "long"), niceness=15, idle_life=IDLE_LIFE)] * (2 if cores > 2 else 1),
    ]


@contextmanager
def workers() -> Iterator[None]:
    global _pool
    context = multiprocessing.get_context("forkserver" if FORKING else "spawn")
    context.set_forkserver_preload(PRELOAD)
    with Pool(roles(cores()), context, PRELOAD, Memory(NEW_BYTES, REUSED_BYTES)) as _pool:
        yield
    _pool = None


def busy() -> bool:
    return _pool is not None and _pool.busy


def compute(function: Callable[..., T], *arguments: Any, slow: bool = False, key: Hashable = None) -> T:
    """`function(*arguments)`, which all visitors share and none may change. `key` stands in for the arguments.

    `slow` is a hint, and a wrong one costs little: the pool measures each task as it runs.
    """
    if _pool is None:
        return function(*arguments)
    wanted = Task(function, arguments, (function, arguments if key is None else key), slow, remember=True)
    asker, place = _asker(), None
    with _awaiting(_pool, wanted, asker) as task:
        while _still_running(task):
            if asker.session:
                # At the bottom it moves nothing and is always in sight, but a fragment may not write there.
                place = place or (st.empty() if adjustments.only_a_fragment_runs() else st.bottom.empty())
                doing = "Simulating…" if task.running else "Waiting for other people's simulations…"
                place.progress(task.share_done, doing)  # Streamlit ends the run here, if the visitor has moved on
    if place:
        place.empty()
    return task.future.result()


def once(function: Callable[..., T], *arguments: Any, slow: bool = True) -> T:
    """For a callback: nothing is remembered or drawn, but those who ask at once share the work."""
    return _once(_asker(), st.stop, function, arguments, slow)


def deferred(function: Callable[..., T], *arguments: Any, slow: bool = True) -> Callable[[], T]:
    """`once`, for a download button to call later, outside the page's run."""
    return partial(_once, _asker(), _drop_download, function, arguments, slow)


def _drop_download() -> None:
    raise asyncio.CancelledError  # Streamlit would log anything else as a fault


def _once(
    asker: Asker, give_up: Callable[[], object], function: Callable[..., T], arguments: tuple[Any, ...], slow: bool
) -> T:
    if _pool is None:
        return function(*arguments)
    with _awaiting(_pool, Task(function, arguments, pickle.dumps((function, arguments)), slow), asker) as task:
        while _still_running(task):
            if asker.session and not adjustments.is_connected(asker.session):
                give_up()
    return task.future.result()


def _asker() -> Asker:
    if (session := adjustments.session()) is None:
        return Asker(HOST, None)  # the server itself, as it warms up
    return Asker(HOST if is_host() else f"guest {seat() or session}", session)


def _still_running(task: Task) -> bool:
    return not task.future.done() and not wait([task.future], PATIENCE).done


@contextmanager
def _awaiting(pool: Pool, wanted: Task, asker: Asker) -> Iterator[Task]:
    with _place_in_line(asker.name):
        task = pool.ask(wanted, asker.name)
        try:
            yield task
        finally:
            pool.leave(task, asker.name)


@contextmanager
def _place_in_line(name: str) -> Iterator[None]:
    """Each request holds a thread while it waits, so their number is bounded. The host is never turned away."""
    if name == HOST:
        yield
        return
    with _lock:
        if _guests_waiting.count(name) >= MOST_EACH:
            raise InputError("This browser is waiting for too many simulations. Close some tabs, or try again soon.")
        if len(_guests_waiting) >= LONGEST_LINE:
            raise InputError("The server is busy with other people's long simulations. Try again in a moment.")
        _guests_waiting.append(name)
    try:
        yield
    finally:
        with _lock:
            _guests_waiting.remove(name)
