"""Find or install CmdStan, and compile the Stan programs once."""

import asyncio
import hashlib
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, cast

import platformdirs
from filelock import FileLock, Timeout

from simcore.core.inputs import InputError, quote
from simcore.runtime.folders import DASHBOARD, home

Program = Literal["fast", "rowwise"]
Stage = Literal["starting", "downloading", "compiling"]
CMDSTAN = "cmdstan >=2.37,<3"
HOW_TO_INSTALL = "Stan is not set up yet. Run `nuisance-lab install-stan` (in a checkout, `make stan`)."
_SAFE_FOR_MAKE = re.compile(r"[\w/.+@-]+")
_looking = threading.Lock()  # or one thread's look at the install lock would pass for an installation


class StanError(OSError):
    """Stan could not be set up or run. The message is fit to show."""


def folder() -> Path:
    """Where the compiler and the compiled programs live. CmdStan's makefiles cannot work in a path with spaces."""
    if chosen := os.environ.get("NUISANCE_LAB_STAN"):
        return Path(chosen).expanduser().absolute()
    usual = home() / "stan"
    return usual if _SAFE_FOR_MAKE.fullmatch(str(usual)) else platformdirs.user_cache_path("nuisance-lab") / "stan"


@cache
def source(program: Program) -> str:
    return (DASHBOARD / "stan" / f"{program}.stan").read_text("utf-8")


def executable(program: Program) -> Path:
    """The name follows the source, so an edited program is compiled again."""
    return folder() / "programs" / f"{program}_{hashlib.sha256(source(program).encode()).hexdigest()[:12]}"


def ready() -> bool:
    return os.access(executable("fast"), os.X_OK)


def stage() -> tuple[Stage, float] | None:
    """What the process that holds the install lock is doing, and since when. None if there is no such process."""
    with _looking, suppress(OSError):
        note = folder() / "install.stage"
        noted, since = note.read_text("utf-8"), note.stat().st_mtime
        try:
            with FileLock(folder() / "install.lock", timeout=0):
                note.unlink()  # whoever wrote it has finished, failed or been killed
        except Timeout:
            return cast(Stage, noted or "starting"), since
    return None


def _enter(stage: Stage) -> None:
    (folder() / "install.stage").write_text(stage, "utf-8")


def require_support() -> None:
    if os.name != "posix":
        raise InputError("Stan needs Linux or macOS. On Windows, run Nuisance Lab under WSL.")
    if not _SAFE_FOR_MAKE.fullmatch(str(folder())):
        raise InputError(f"Stan cannot be built in {quote(str(folder()))}. Set NUISANCE_LAB_STAN to a plainer path.")


def install(programs: Sequence[Program] = ("fast",), say: Callable[[str], object] = print) -> None:
    """Do whatever is still needed. It changes this process's environment, so call it from a command."""
    require_support()
    (folder() / "programs").mkdir(parents=True, exist_ok=True)
    if not all(executable(program).exists() for program in programs):
        _require_apples_tools()
        with FileLock(folder() / "install.lock"):
            _enter("starting")
            for program in programs:
                if not executable(program).exists():
                    _build(program, say)
    say(f"Stan is ready, in {folder()}")


def _require_apples_tools() -> None:
    """Even conda-forge's compiler needs the system's headers, which on macOS come only with these tools."""
    if sys.platform == "darwin" and subprocess.call(["xcrun", "--show-sdk-path"], stdout=subprocess.DEVNULL) != 0:
        raise StanError("Stan needs Xcode's command-line tools. Run `xcode-select --install`, and then try again.")


def _build(program: Program, say: Callable[[str], object]) -> None:
    import cmdstanpy

    logging.getLogger("cmdstanpy").disabled = True
    prefix = folder() / "env"
    if not (prefix / "complete").exists():
        try:
            return _compile(program, Path(cmdstanpy.cmdstan_path()), say)
        except ValueError:
            say("Installing CmdStan and its compiler from conda-forge (about 1 GB on disk)")
        except StanError as error:
            say(f"{error}\nInstalling CmdStan and its compiler from conda-forge instead")
        _enter("downloading")
        _download(prefix)
    _compile(program, prefix / "bin" / "cmdstan", say)


def _download(prefix: Path) -> None:
    import rattler

    async def solve_and_install() -> None:
        records = await rattler.solve(["conda-forge"], [CMDSTAN], virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, show_progress=True)

    shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted attempt left
    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors share no base class
        raise StanError(
            f"Could not install CmdStan from conda-forge. Check the network and the disk. ({error})"
        ) from None
    (prefix / "complete").touch()


def _compile(program: Program, cmdstan: Path, say: Callable[[str], object]) -> None:
    import cmdstanpy

    _enter("compiling")
    say(f"Compiling {program}.stan with {cmdstan} (two or three minutes)")
    prefix = cmdstan.parent.parent
    if (prefix / "conda-meta").is_dir():  # a conda build links only with its own compiler
        os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"
        for compiler in (*prefix.glob("bin/*-g++"), *prefix.glob("bin/*-clang++")):
            os.environ["CXX"] = str(compiler)
    with tempfile.TemporaryDirectory(dir=folder()) as scratch:
        (path := Path(scratch, f"{program}.stan")).write_text(source(program), "utf-8")
        try:
            cmdstanpy.set_cmdstan_path(str(cmdstan))
            built = cmdstanpy.CmdStanModel(stan_file=path, cpp_options={"STAN_NO_RANGE_CHECKS": True}).exe_file
        except (ValueError, RuntimeError) as error:
            raise StanError(f"{cmdstan} could not compile {program}.stan: {str(error).strip()[-600:]}") from None
        Path(built).replace(executable(program))
