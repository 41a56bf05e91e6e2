import ast
from types import ModuleType

import streamlit

from tests.support import ROOT

# A type, components, and the entry point of the `streamlit` command.
PUBLIC = ("streamlit.delta_generator.DeltaGenerator", "streamlit.components", "streamlit.web.cli.main")


def names_used(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names):
                yield from (f"{module}.{alias.name}" for alias in names)
            case ast.Attribute(value=ast.Name(id="st" | "streamlit"), attr=name):
                yield f"streamlit.{name}"


def is_internal(name):
    if not name.startswith("streamlit.") or name.startswith(PUBLIC):
        return False
    part = name.split(".")[1]
    return part.startswith("_") or isinstance(getattr(streamlit, part, streamlit), ModuleType)


def test_one_file_holds_every_use_of_streamlits_internals():
    source = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "simcore").rglob("*.py")]
    users = [path for path in source if any(map(is_internal, names_used(path)))]
    assert users == [ROOT / "simcore" / "ui" / "adjustments.py"]
