"""The style sheet and the script that every published page shares."""

from simcore.publishing.vega_bundle import vega
from simcore.render.html import asset, component

STYLES = ("render/web/lesson.css", "render/web/screen.css", "render/web/questions.css", "publishing/web/page.css")
SHARED = ("controls", "live", "keys", "questions")  # the dashboard's own scripts
OWN = ("chart", "region", "address")
CREDIT = (
    "/* Nuisance Lab (MIT licence). Includes Vega and Vega-Lite, © University of Washington Interactive Data Lab "
    "(BSD 3-Clause licence), and D3, © Mike Bostock (ISC licence). */"
)


def style() -> str:
    return "".join(map(asset, STYLES))


def script() -> str:
    paths = {name: f"render/web/{name}.js" for name in SHARED} | {name: f"publishing/web/{name}.js" for name in OWN}
    parts = ",".join(f"{name}: {component(path)}" for name, path in paths.items())
    return f"{CREDIT}\n(() => {{{vega()}}})();\n{component('publishing/web/page.js')}({{{parts}}});\n"
