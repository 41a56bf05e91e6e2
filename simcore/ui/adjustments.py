"""Every use of Streamlit's internals, and where its behaviour does not suit a full room with no internet."""

import asyncio
import ctypes
import gc
import platform
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import streamlit as st
from streamlit import file_util, net_util, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from simcore.runtime.processes import allowed_cores, keep_to

STATIC = Path(file_util.get_static_dir())  # index.html, and the scripts and styles that it loads
M_ARENA_MAX = -8  # from malloc.h
SWEEP = 10  # seconds: the least time that a browser has to fetch a file


def session() -> str | None:
    """The session whose page this thread is running, if there is one."""
    run = get_script_run_ctx(suppress_warning=True)
    return run.session_id if run else None


def is_connected(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def only_a_fragment_runs() -> bool:
    run = get_script_run_ctx()
    return bool(run and run.fragment_ids_this_run)


def component_registry() -> object:
    """A server has one, and each page under test its own."""
    return runtime.get_instance().bidi_component_registry


class _Kept(frozenset[str]):
    """The messages that a run need not send. Streamlit asks about each large one, which tells us what it used."""

    used: set[object]

    def __contains__(self, message: object) -> bool:
        self.used.add(message)
        return super().__contains__(message)


def resend_what_may_be_forgotten() -> None:
    """A browser lists the messages that it has kept, but forgets the oldest as an earlier click's answer arrives.

    If our answer then refers to one, the page dies. So a run relies only on those that recent runs have used.
    """
    if run := get_script_run_ctx():
        recent = st.session_state.setdefault(
            "recent messages", deque(maxlen=st.get_option("global.maxCachedMessageAge"))
        )
        kept = run.cached_message_hashes = _Kept(run.cached_message_hashes & set().union(*recent))
        kept.used = set()
        recent.append(kept.used)


def stay_offline() -> None:
    """Streamlit looks up this machine's addresses on the internet, for its banner and to judge a foreign origin."""
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def share_one_heap() -> None:
    """Streamlit starts a thread for each click. glibc gives threads many heaps, and each hoards what it has freed."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def keep_downloads() -> None:
    """Streamlit sweeps after everyone's every click, and two sweeps delete a file that is waiting to be fetched."""
    files, lock, due = runtime.get_instance().media_file_mgr, threading.Lock(), 0.0
    sweep = files.remove_orphaned_files

    def seldom() -> None:
        nonlocal due
        with lock:
            if time.monotonic() >= due:
                sweep()
                due = time.monotonic() + SWEEP

    files.remove_orphaned_files = seldom  # type: ignore[method-assign]


def widen_downloads(most_waiting: int) -> None:
    """Each download holds one of the loop's few threads while it waits, so slow ones would keep quick ones out."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(most_waiting + 50))


def tune_collector_and_cores() -> None:
    """Call last: the threads that start workers and Stan jobs, which are running by now, must keep every core."""
    gc.freeze()  # what is loaded stays, so the collector need not look at it again
    gc.set_threshold(20_000)  # more than a page makes, so that most of it is freed before anyone looks
    # Only one of the server's threads runs at a time. If they hop between two cores, they keep displacing the workers.
    if len(cores := allowed_cores()) == 2:
        keep_to({min(cores)})
