import ast
import re
import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from tests.support import ROOT

# A module may import from its own layer and from those before it.
LAYERS = [
    "inputs matrices folders export database processes access memory worker schedule pool",
    "graphs",
    "sampling",
    "estimators",
    "performance cache",
    "studies",
    "exact room",
    "charts",
    "lessons",
    "ui",
    "cli __main__ __init__",
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names.split()}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way_and_streamlit_stays_in_the_ui():
    for path in (ROOT / "simcore").rglob("*.py"):
        part = path.relative_to(ROOT / "simcore").parts[0].removesuffix(".py")
        for name in imports(path):
            package, _, rest = name.partition(".")
            if package == "simcore":
                assert RANK[rest.partition(".")[0]] <= RANK[part], f"{path} imports {name}"
            assert package not in ("stan", "cache", "pages", "tests"), f"{path} imports {name}"
            assert package != "streamlit" or part == "ui" or name == "streamlit.web.cli.main", f"{path} imports {name}"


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
