"""Run a page's computation in the worker processes, and remember the results for every visitor."""

import multiprocessing
import pickle
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import CancelledError, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from simcore.memory import Memory
from simcore.pool import Lane
from simcore.processes import cores

T = TypeVar("T")
LONGEST_LINE = 300  # tasks in each lane. A visitor has one at a time, so a whole class can ask at once
PATIENCE = 0.4  # seconds before a progress bar appears
PRELOAD = [
    f"simcore.lessons.{name}" for name in ("takeaways", "exercises", "guides", "double_robust_steps", "exact_fit")
]

_lanes: dict[bool, Lane] = {}  # by whether the work is slow; empty without a server, when work is done on the spot
_tasks: Memory[tuple[int, Future[Any]]] = Memory(200, 400)  # a first screen, the largest usual result, is 0.3 MB
_awaited: WeakValueDictionary[bytes, Future[Any]] = WeakValueDictionary()
_lock = threading.Lock()


@contextmanager
def workers() -> Iterator[None]:
    _lanes.update(
        {False: Lane(min(cores() + 1, 4), 5, LONGEST_LINE, PRELOAD), True: Lane(1, 10, LONGEST_LINE, PRELOAD)}
    )
    try:
        yield
    finally:
        while _lanes:
            _lanes.popitem()[1].close()
        for worker in multiprocessing.active_children():
            worker.terminate()


def once(function: Callable[..., T], *arguments: Any, slow: bool = True) -> T:
    """For a download or a callback: nothing is remembered or drawn, but those who ask at once share the work."""
    if not _lanes:
        return function(*arguments)
    key = pickle.dumps((function, arguments))
    with _lock:
        if (future := _awaited.get(key)) is None or future.done():
            future = _awaited[key] = _lanes[slow].submit(function, arguments)[1]
    return future.result()


def deferred(function: Callable[..., T], *arguments: Any, slow: bool = True) -> Callable[[], T]:
    """`once`, for a download button to call later, outside the page's run."""
    return partial(once, function, *arguments, slow=slow)


def compute(function: Callable[..., T], *arguments: Any, slow: bool = False, key: Hashable = None) -> T:
    """`function(*arguments)`, which all visitors share and none may change. `key` stands in for the arguments."""
    if not _lanes:
        return function(*arguments)
    key = function, arguments if key is None else key
    place, crashes = None, 0
    while True:
        with _lock:
            if (known := _tasks.get(key)) is None or _lost(known[1]):
                _tasks.put(key, known := _lanes[slow].submit(function, arguments))
        task, future = known
        try:
            while not future.done() and not wait([future], PATIENCE).done:
                if run := get_script_run_ctx(suppress_warning=True):
                    # At the bottom it moves nothing and is always in sight, but a fragment may not write there.
                    place = place or (st.empty() if run.fragment_ids_this_run else st.bottom.empty())
                    doing = "Simulating…" if future.running() else "Waiting for other people's simulations…"
                    place.progress(_lanes[slow].share_done(task), doing)
            result = future.result()
        except CancelledError:
            continue  # whoever asked first has moved on
        except BrokenProcessPool:
            if (crashes := crashes + 1) > 2:
                raise
            continue
        finally:
            future.cancel()  # if this visitor has moved on, and the work has not begun
        if place:
            place.empty()
        return result


def _lost(future: Future[Any]) -> bool:
    return future.done() and (future.cancelled() or future.exception() is not None)
