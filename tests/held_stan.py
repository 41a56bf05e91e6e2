"""The command, with Stan's set-up and the exact study's polls held at gates in $GATE, for the test to open."""

import errno
import os
import sys
import threading
from pathlib import Path

from simcore import cli
from simcore.stan import installer
from tests.tasks import Gate


def command(function):
    return [sys.executable, "-c", f"import sys; from tests.held_stan import {function} as run; sys.exit(run())"]


def gate(name):
    return Gate(Path(os.environ["GATE"], name))


def install():
    """Nothing is fetched or compiled. A file in $GATE makes it fail once: `offline`, or `full`."""
    import cmdstanpy
    import rattler

    def fail_if(name, error):
        if (mark := Path(os.environ["GATE"], name)).exists():
            mark.unlink()
            raise error

    def no_cmdstan():
        raise ValueError

    async def solve(*arguments, **options):
        gate("download")(float)
        fail_if("offline", RuntimeError("dns error"))

    async def unpack(records, prefix, **options):
        prefix.mkdir()

    def compile_model(stan_file, **options):
        gate("compile")(float)
        fail_if("full", OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))
        stan_file.chmod(0o755)
        return type("Model", (), {"exe_file": stan_file})

    rattler.solve, rattler.install = solve, unpack
    cmdstanpy.cmdstan_path, cmdstanpy.set_cmdstan_path, cmdstanpy.CmdStanModel = no_cmdstan, str, compile_model
    return cli.main(["install-stan"])


def serve():
    installer.COMMAND = command("install")
    return cli.main()


def serve_with_a_slow_poll():
    """Once $GATE/hold exists, a poll waits at its very end. A run beside it lets it go just before the callbacks."""
    from streamlit.runtime.state import SessionState

    finish, call_callbacks, poll = SessionState.on_script_finished, SessionState._call_callbacks, gate("poll")
    finished = threading.Event()

    def finish_late(*arguments, **options):
        if not Path(os.environ["GATE"], "hold").exists():
            return finish(*arguments, **options)
        poll(float)
        finish(*arguments, **options)
        finished.set()

    def call_after_the_poll(*arguments, **options):
        if poll.starts():
            poll.open()
            finished.wait()
        call_callbacks(*arguments, **options)

    SessionState.on_script_finished, SessionState._call_callbacks = finish_late, call_after_the_poll
    return cli.main()
