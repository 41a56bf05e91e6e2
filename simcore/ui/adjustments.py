"""Where Streamlit's own behaviour does not suit a full room with no internet, and it has no option to change it."""

import asyncio
import ctypes
import gc
import platform
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from streamlit import net_util, runtime

from simcore.runtime.processes import allowed_cores, keep_to
from simcore.ui.work import LONGEST_LINE

M_ARENA_MAX = -8  # from malloc.h
SWEEP = 10  # seconds: the least time that a browser has to fetch a file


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


def widen_downloads() -> None:
    """Each download holds one of the loop's few threads while it waits, so slow ones would keep quick ones out."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(LONGEST_LINE + 50))


def tune_collector_and_cores() -> None:
    """Call last: the threads that start workers and Stan jobs, which are running by now, must keep every core."""
    gc.freeze()  # what is loaded stays, so the collector need not look at it again
    gc.set_threshold(20_000)  # more than a page makes, so that most of it is freed before anyone looks
    # Only one of the server's threads runs at a time. If they hop between two cores, they keep displacing the workers.
    if len(cores := allowed_cores()) == 2:
        keep_to({min(cores)})
