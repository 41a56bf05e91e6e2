"""A process and all that it starts, as one. Windows cannot signal a group, so there psutil finds its members."""

import contextlib
import os
import signal
import subprocess
import sys
from typing import Any

import psutil

# Popen's options for a group's leader, which then does not hear the terminal's Ctrl-C.
if sys.platform == "win32":
    LEADER: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    LEADER: dict[str, Any] = {"process_group": 0}


def signal_group(group: int, signal_number: int) -> None:
    """Not on Windows."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal_number)


def _descendants(leader: int) -> list[psutil.Process]:
    try:
        return psutil.Process(leader).children(recursive=True)
    except psutil.Error:
        return []


def pause(leader: int, paused: bool) -> None:
    """On Windows the members drop to idle priority: a suspended one could not notice that its parent had died."""
    if sys.platform == "win32":
        for member in _descendants(leader):
            with contextlib.suppress(psutil.Error):
                member.nice(psutil.IDLE_PRIORITY_CLASS if paused else psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        signal_group(leader, signal.SIGTSTP if paused else signal.SIGCONT)


def kill(leader: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        for member in _descendants(leader.pid):
            with contextlib.suppress(psutil.Error):
                member.kill()
        leader.kill()
    else:
        signal_group(leader.pid, signal.SIGKILL)


def lead() -> None:
    """In a leader that must go on while its group is paused. It refuses to share a group, which it would end."""
    if sys.platform != "win32":
        if os.getpgrp() != os.getpid():
            sys.exit("This program ends its whole process group, so it must lead one. Use `nuisance-lab`.")
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the system sends it if the parent is killed during a pause


def follow() -> None:
    """In that leader's worker: pause with the group, as will any program that the worker starts."""
    if sys.platform != "win32":
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)


def dismiss() -> None:
    """In that leader: end the programs that its workers started. On Windows they start none."""
    if sys.platform != "win32":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal_group(0, signal.SIGTERM)
        signal_group(0, signal.SIGCONT)  # a paused process ends only when it resumes
