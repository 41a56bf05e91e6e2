"""The command, with Stan's set-up and the exact study's polls held at gates in $GATE, for the test to open."""

import errno
import os
import sys
import time
from pathlib import Path

from simcore import cli
from simcore.stan import installer, toolchain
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
    """Once $GATE/hold exists, a poll waits at its gate. A run beside it lets it end just before the callbacks."""
    from streamlit.runtime.scriptrunner import get_script_run_ctx
    from streamlit.runtime.state import SessionState

    ready, call_callbacks, poll = toolchain.ready, SessionState._call_callbacks, gate("poll")

    def held_in_a_poll():
        run = get_script_run_ctx(suppress_warning=True)
        if run and run.fragment_ids_this_run and Path(os.environ["GATE"], "hold").exists():
            poll(float)
        return ready()

    def after_the_poll(*arguments, **options):
        if poll.starts():
            poll.open()
            time.sleep(0.3)
        return call_callbacks(*arguments, **options)

    toolchain.ready, SessionState._call_callbacks = held_in_a_poll, after_the_poll
    return cli.main()
