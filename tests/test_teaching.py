"""The glossary, and what a visitor takes away."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from simcore import DoubleRobust, Table2, run_stan
from simcore.lessons.double_robust import hard_case
from simcore.lessons.exact_study.takeaway import of_job
from simcore.runtime.jobs.store import Store
from simcore.teaching.catalogue import find
from simcore.teaching.glossary import TERMS
from simcore.teaching.handout import of_screen
from simcore.teaching.screen import first_screen
from tests.support import ROOT, assert_is_coverage, open_page, table_rows

AWKWARD = r'''"<b>x</b>" [e]; "it's $(y)" [o]; "a\"b" [a]; "a\"b" -> "<b>x</b>" -> "it's $(y)"'''


def stan_job(calibration):
    run_stan(Table2(n=[60, 90], replicates=2, seed=3, confounded=True), calibration=calibration)
    return of_job(Store().jobs()[0])


def from_screen(name, **values):
    lesson = find(name)
    study = lesson.study_for(values := lesson.defaults | values)
    return of_screen(lesson, study, first_screen(lesson, study), {name: values[name] for name in lesson.live})


TAKEN = {
    "table2": lambda: from_screen("table2", n=300, confounded=True, seed=7, strength=-0.25, level=1 / 3, replicates=90),
    "double-robust": lambda: from_screen("double-robust", n=700, propensity_wrong=True, bound=0.1, replicates=60),
    "graph": lambda: from_screen("your-graph", graph=AWKWARD, n=80, against="direct"),
    "hard case": lambda: hard_case.takeaway(DoubleRobust(design="kang-schafer", n=150, replicates=40)),
    "stan": lambda: stan_job(False),
    "calibration": lambda: stan_job(True),
}


@pytest.fixture(params=TAKEN)
def taken(request):
    if request.param in ("stan", "calibration"):
        request.getfixturevalue("stan")
    return TAKEN[request.param]()


def test_the_python_and_the_command_reproduce_the_numbers_on_the_page(taken, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("NUISANCE_LAB_HOME", str(tmp_path / "another machine"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    printed = subprocess.run(["sh", "-c", f"{taken.command()} --format json"], capture_output=True, check=True).stdout
    exec(taken.python(), found := {})
    assert found["study"] == taken.study
    assert [row["bias"] for row in json.loads(printed)] == found["summary"].bias.tolist()
    shown = [row.get("Coverage") or row["HMC"] for row in table_rows(taken.table)]
    _, *lines = capsys.readouterr().out.splitlines()
    for text, line, cell in zip(shown, lines, found["summary"].itertuples(), strict=True):
        assert_is_coverage(text, cell)
        assert list(map(float, line.split()[-4:-2])) == pytest.approx([cell.coverage, cell.bias], abs=1e-6, rel=1e-6)


def test_figures_have_their_marks_and_legends_and_the_handout_stands_alone(taken):
    for figure in taken.figures:
        svg = ElementTree.fromstring(figure.svg())
        texts = list(svg.itertext())
        assert {figure.title, *figure.headings} <= set(texts)
        assert "legend" in figure.svg() or "grey band" in figure.caption
        assert figure.png().startswith(b"\x89PNG")
    handout = taken.handout()
    assert re.findall("<h2>(.*?)</h2>", handout) == ["Aim", "Process", "Estimand", "Methods", "Results", "Seed"]
    assert not re.search(r"<script|<b>x|\b(src|href)=|@import", handout)


def test_every_linked_term_is_in_the_glossary():
    sources = [*(ROOT / "pages").glob("*.py"), *(ROOT / "simcore").glob("[lu]*/**/*.py")]
    used = {
        term.lower()
        for path in sources
        for term in re.findall(r"(?<![\w\]])\[\[([\w -]+)\]\]", path.read_text("utf-8"))
    } - {"term"}
    assert len(used) > 20
    assert used <= {term.lower() for term in TERMS}
    assert "share of intervals" in open_page("glossary", term="Coverage").info[0].value
