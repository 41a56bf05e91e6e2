"""Install the wheel into Windows's own Python, and use it under Wine: `make wine`.

Wine is not Windows. This exercises Windows's CPython and wheels, its text encoding, and its way of starting processes.
It does not exercise a console, PowerShell or the firewall.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from simcore.cli import command
from tests import harness
from tests.browser.actions import downloaded
from tests.test_laptop import GRAPH

TOOLS = {"wine": "wine and wine64", "x86_64-w64-mingw32-ld": "binutils-mingw-w64-x86-64", "micromamba": "micromamba"}
FOLDER = harness.ROOT / "cache" / "wine"
PYTHON, PREFIX = FOLDER / "python", FOLDER / "prefix"
# Under Wine, Python cannot start with a Linux file as its output, so that goes through a pipe.
WINE = ["bash", "-c", 'exec wine "$@" > >(cat) 2>&1', "wine"]
LAUNCHER = str(PYTHON / "Scripts" / "nuisance-lab.exe")
COMMANDS = [
    *([name, "--help"] for name in command.commands),
    ["exercises", "table2", "--seed", "1,2", "--format", "csv"],
    ["dag", "-", "--replicates", "20"],
    ["table2", "--replicates", "20"],
    ["double-robust", "--n", "200", "--replicates", "20"],
    ["table2", "--n", "→"],
]


def run(*arguments: str | Path) -> None:
    subprocess.run(arguments, check=True, stdin=subprocess.DEVNULL)


def set_up_windows() -> None:
    run("micromamba", "create", "-qy", "--platform=win-64", "-p", PYTHON, "-c", "conda-forge", "python=3.11", "ucrt")
    run("wine", "winecfg", "-v", "win10")
    # Wheels built with Rust need this library, which Wine 8 lacks. Its one function has an older name.
    exports, empty = FOLDER / "exports.def", FOLDER / "empty.o"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n", "utf-8")
    run("x86_64-w64-mingw32-as", "-o", empty)
    library = PREFIX / "drive_c/windows/system32/bcryptprimitives.dll"
    run("x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", library, empty, exports)
    run(*WINE, PYTHON / "python.exe", "-m", "ensurepip")


def install(scratch: Path) -> None:
    """Windows's pip installs our wheel, so that the command is the launcher that users get."""
    target = [
        "--python-platform=x86_64-pc-windows-msvc",
        "--python-version=3.11",
        f"--target={PYTHON}/Lib/site-packages",
    ]
    run(sys.executable, "-m", "uv", "pip", "install", "-q", *target, "-r", harness.ROOT / "requirements.txt")
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, harness.ROOT)
    (wheel,) = scratch.glob("*.whl")
    options = ["-q", "--no-index", "--no-deps", "--force-reinstall", "--no-warn-script-location"]
    run(*WINE, PYTHON / "python.exe", "-m", "pip", "install", *options, f"Z:{wheel}")


def compare_commands() -> None:
    """Redirected, each command must give the same status and the same bytes as it does here."""
    for arguments in COMMANDS:
        here, there = (
            subprocess.run([*program, *arguments], input=GRAPH.encode(), capture_output=True, cwd=harness.ROOT)
            for program in ([sys.executable, "-m", "simcore"], ["wine", LAUNCHER])
        )
        for part in ("stderr", "stdout", "returncode"):
            assert getattr(there, part) == getattr(here, part), f"{arguments} gave the {part} {getattr(there, part)}"
        print("Same on Windows:", *arguments, flush=True)


def use_dashboard(scratch: Path) -> None:
    with harness.server(Path(f"Z:{scratch}/Zoë's home"), [*WINE, LAUNCHER, "--port"], cwd=scratch) as server:
        with harness.chromium() as browser:
            page = browser.new_page()
            harness.open_every_page(page, server.url)
            page.goto(f"{server.url}/table2?seed=77&tab=take")
            assert "→" in downloaded(page, "Handout").read_text("utf-8")
            page.goto(f"{server.url}/real-learners")
            page.get_by_role("button", name="Start").click()
            expect(page.get_by_text("intervals contain the truth in")).to_be_visible(timeout=180_000)
            page.get_by_role("button", name="Cancel").click()
            expect(page.get_by_text("Cancelled, keeping")).to_be_visible(timeout=60_000)
            page.goto(f"{server.url}/room")
            page.get_by_role("button", name="Open a round").click()
            expect(page.get_by_role("button", name="Reveal the truth")).to_be_visible(timeout=60_000)
        assert "Traceback" not in server.log, server.log


def main() -> None:
    if missing := [package for tool, package in TOOLS.items() if not shutil.which(tool)]:
        raise SystemExit(f"The Wine check needs {', '.join(missing)}.")
    os.environ.pop("PYTHONPATH", None)
    os.environ.update(
        WINEPREFIX=str(PREFIX),
        WINEPATH=f"Z:{PYTHON};Z:{PYTHON}/Library/bin",
        WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml=",  # Microsoft's C library, and no download of Mono or Gecko
        WINEDEBUG="-all",
    )
    FOLDER.mkdir(exist_ok=True)
    try:
        if not (FOLDER / "complete").exists():
            set_up_windows()
            (FOLDER / "complete").touch()
        with tempfile.TemporaryDirectory() as folder:
            install(Path(folder))
            compare_commands()
            use_dashboard(Path(folder))
    finally:
        subprocess.run(["wineserver", "--kill"], check=False)  # only the programs of our own prefix
    print("Under Wine, the commands print what they print here, and the dashboard serves every page.")


if __name__ == "__main__":
    main()
