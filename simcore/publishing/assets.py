"""The style sheet and the script that every published page shares."""

import subprocess
import sys
from importlib.metadata import version

import pyarrow as pa

from simcore.render.html import asset, component
from simcore.runtime.cache import cached

STYLES = ("render/web/lesson.css", "render/web/screen.css", "render/web/questions.css", "publishing/web/page.css")
SHARED = ("controls", "live", "keys", "questions")  # the dashboard's own scripts
OWN = ("chart", "region", "address")
BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"
CREDIT = (
    "/* Nuisance Lab (MIT licence). Includes Vega and Vega-Lite, © University of Washington Interactive Data Lab "
    "(BSD 3-Clause licence), and D3, © Mike Bostock (ISC licence). */"
)


def style() -> str:
    return "".join(map(asset, STYLES))


def script() -> str:
    paths = {name: f"render/web/{name}.js" for name in SHARED} | {name: f"publishing/web/{name}.js" for name in OWN}
    parts = ",".join(f"{name}: {component(path)}" for name, path in paths.items())
    (vega,) = cached(version("vl-convert-python"), _vega, "vega")["script"].to_pylist()
    return f"{CREDIT}\n(() => {{{vega}}})();\n{component('publishing/web/page.js')}({{{parts}}});\n"


def _vega() -> pa.Table:
    """In a process of its own: the bundler is large, and cannot run in a fork of a process that has used it."""
    done = subprocess.run([sys.executable, "-P", "-c", BUNDLE], stdout=subprocess.PIPE, check=True)
    return pa.table({"script": [done.stdout.decode()]})
