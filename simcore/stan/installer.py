"""Sets Stan up for a server, by running `nuisance-lab install-stan` in a process group of its own."""

import signal
import subprocess
import sys
import time
from collections.abc import Callable

from simcore.runtime.database import full_disk
from simcore.runtime.folders import PACKAGE
from simcore.runtime.groups import signal_group
from simcore.stan import toolchain

COMMAND = [sys.executable, "-m", "simcore", "install-stan"]


class Installer:
    """Any thread may `ask`. The one that calls `run` should have every core, because the compiler inherits them."""

    def __init__(self) -> None:
        self.asked, self.failure = False, ""

    def ask(self) -> None:
        toolchain.require_support()
        self.asked, self.failure = True, ""

    def stage(self) -> tuple[toolchain.Stage, float] | None:
        """How far the set-up is, and since when, whether it was asked for here or in a terminal."""
        if toolchain.ready():
            return None
        return toolchain.stage() or (("starting", time.time()) if self.asked else None)

    def run(self, supervise: Callable[[subprocess.Popen[bytes]], None]) -> None:
        """`supervise` returns when the process has ended, or is to be stopped."""
        try:
            with subprocess.Popen(COMMAND, stderr=subprocess.PIPE, cwd=PACKAGE.parent, process_group=0) as process:
                supervise(process)
                signal_group(process.pid, signal.SIGTERM)  # on which make deletes what it has half built
                _, explained, reason = process.communicate()[1].decode(errors="replace").rpartition("nuisance-lab: ")
            if process.returncode:
                raise toolchain.StanError(reason.strip() if explained else "It was stopped, or ran out of memory.")
        except OSError as error:
            self.failure = f"Stan could not be set up. {full_disk(toolchain.folder()) or error}"
        finally:
            self.asked = False
