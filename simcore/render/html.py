"""HTML and SVG come from Jinja templates, which escape whatever is not already Markup."""

import re
from functools import cache
from typing import Any

import jinja2

from simcore.runtime.folders import PACKAGE


def _source(path: str) -> str:
    """Line breaks and the indentation after them are for the template's reader, and are not sent."""
    return re.sub(r"\n *", "", (PACKAGE / path).read_text("utf-8"))


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FunctionLoader(_source), autoescape=True, undefined=jinja2.StrictUndefined
)


def macros(path: str) -> Any:
    """A template's macros, as functions that return Markup. `path` starts inside the package."""
    return _ENVIRONMENT.get_template(path).module


@cache
def asset(path: str) -> str:
    """A stylesheet, script or icon. `path` starts inside the package."""
    return (PACKAGE / path).read_text("utf-8")


def component(path: str) -> str:
    """A component's script as an expression for its function. A browser loads no modules from a file on disk."""
    return f"(() => {{\n{asset(path).replace('export default ', 'return ')}}})()"


PARTS = macros("render/templates/parts.html")
document = macros("render/templates/document.html").document
