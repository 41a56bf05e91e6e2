"""The style sheet and the script that every published page shares."""

import gzip
import json
from base64 import b64encode

from simcore.publishing.vega_bundle import vega
from simcore.render.html import asset, component

STYLES = ("render/web/lesson.css", "render/web/screen.css", "render/web/questions.css", "publishing/web/page.css")
SHARED = ("controls", "live", "keys", "questions")  # the dashboard's own scripts
OWN = ("chart", "region", "address")
CREDIT = (
    "/* Nuisance Lab (MIT licence). Includes Vega and Vega-Lite, © University of Washington Interactive Data Lab "
    "(BSD 3-Clause licence), and D3, © Mike Bostock (ISC licence). */"
)


def packed_text(text: str) -> str:
    return b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def style() -> str:
    return "".join(map(asset, STYLES))


def script(packed: bool = False) -> str:
    """A lone file packs Vega. Quarto can embed it as an address, and Chromium drops any of over 2 MiB."""
    paths = {name: f"render/web/{name}.js" for name in SHARED} | {name: f"publishing/web/{name}.js" for name in OWN}
    parts = ",".join(f"{name}: {component(path)}" for name, path in paths.items())
    charts = json.dumps(packed_text(vega())) if packed else f"() => {{{vega()}}}"
    return f"{CREDIT}\n{component('publishing/web/page.js')}({{{parts}}}, {charts});\n"
