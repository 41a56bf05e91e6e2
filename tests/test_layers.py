import ast
import re
import tomllib
from importlib.metadata import version
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from simcore.teaching import catalogue
from tests.support import ROOT

# A module may import from its own layer and from those before it. A lesson's widgets.py belongs to the ui.
LAYERS = "core runtime graphs sampling estimators studies stan render teaching room lessons publishing ui cli"
RANK = {name: rank for rank, name in enumerate([*LAYERS.split(), "__main__", "__init__"])}
PACKAGE = ROOT / "simcore"


def imports(text, package):
    """The full name of everything that a module of this package imports."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def wrong_imports(path, text):
    layer = "ui" if path.name == "widgets.py" else path.parts[0].removesuffix(".py")
    for name in imports(text, ".".join(["simcore", *path.parts[:-1]])):
        package, below, *_ = *name.split("."), ""
        upward = package == "simcore" and RANK.get(below, RANK["__init__"] if below else 0) > RANK[layer]
        streamlit = package == "streamlit" and layer != "ui" and name != "streamlit.web.cli.main"
        if (upward and name != "simcore.lessons") or streamlit or package in ("stan", "cache", "pages", "tests"):
            yield name


def test_imports_run_one_way_and_streamlit_stays_in_the_ui():
    for path in PACKAGE.rglob("*.py"):
        assert not list(wrong_imports(path.relative_to(PACKAGE), path.read_text("utf-8"))), path


@pytest.mark.parametrize(
    "line", ["from ..ui import view", "from .. import ui", "from ..ui.view import View", "from simcore import Table2"]
)
def test_an_upward_import_is_caught_however_it_is_written(line):
    assert list(wrong_imports(Path("studies/study.py"), line))
    assert not list(wrong_imports(Path("studies/study.py"), "from . import theory"))


def lesson_names_in(text):
    """Any spelling of a lesson's name or of its study's, such as table2, Table 2, DoubleRobust and your_graph.

    A name that is one ordinary word counts only as a class, in quotes or in a path.
    """
    studies = [lesson.study for lesson in catalogue.lessons().values()]
    names = [*catalogue.folders(), *(study.__name__ for study in studies if ".lessons." in study.__module__)]
    spellings = []
    for name in names:
        parts = re.findall(r"[A-Z]?[a-z]+|\d+", name)
        in_code = rf"\b{name}\b" if name.istitle() else rf"[\"'./]{name}\b"
        spellings.append(f"(?i:{'[-_ ]?'.join(parts)})" if len(parts) > 1 else in_code)
    return re.findall("|".join(spellings), text)


def test_shared_code_names_no_lesson():
    """The package's own __init__.py exports their studies, and the glossary explains their terms."""
    assert len(lesson_names_in('if page == "table2" or isinstance(study, DoubleRobust): OwnGraph, "your-graph"')) == 3
    assert len(lesson_names_in('a learned model of "learned", lessons.learned or Learned')) == 3
    exempt = PACKAGE / "__init__.py", PACKAGE / "teaching" / "glossary.py"
    shared = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".js", ".css", ".html")]
    shared = [path for path in shared if path not in exempt and not path.is_relative_to(PACKAGE / "lessons")]
    assert {path: names for path in shared if (names := lesson_names_in(path.read_text("utf-8")))} == {}


def test_no_python_writes_html():
    tag = re.compile(r"</(div|p|span|b|small|button|svg|g|style|label|t[dhr])>|\bfrom html import")
    assert [
        path for path in (*PACKAGE.rglob("*.py"), *ROOT.glob("pages/*.py")) if tag.search(path.read_text("utf-8"))
    ] == []


def test_the_pinned_requirements_satisfy_the_declared_ones():
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    for text in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        assert pins[Requirement(text).name] in Requirement(text).specifier


@pytest.mark.parametrize("name", ["streamlit", "cmdstanpy"])
def test_a_library_whose_internals_we_use_is_capped_at_the_tested_minor_version(name):
    declared = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    (allowed,) = (requirement.specifier for requirement in declared if requirement.name == name)
    tested = Version(version(name))
    assert tested in allowed
    assert f"{tested.major}.{tested.minor + 1}" not in allowed
