"""Vega's scripts as one. Bundling takes seconds, so it is kept, and the command starts it before its imports."""

import subprocess
import sys
import threading
from contextlib import suppress
from importlib.metadata import version

from cachetools import cached

from simcore.runtime.folders import home

BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"


@cached({}, condition=threading.Condition())
def vega() -> str:
    path = home() / "results" / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError, ValueError):
        if "window.vegaEmbed" in (kept := path.read_bytes().decode())[-200:]:  # its last line, so it is whole
            return kept
    # In a process of its own, as the bundler lets no other thread run.
    script = subprocess.run([sys.executable, "-P", "-c", BUNDLE], capture_output=True, check=True).stdout
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(script)
    return script.decode()
