import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from simcore import DoubleRobust
from simcore.estimators.bootstrap import resamples
from simcore.lessons.double_robust.script import in_r
from simcore.teaching import catalogue, handout
from simcore.teaching.screen import first_screen
from tests.support import assert_within_mcse

pytestmark = pytest.mark.slow
LONG_RUN = 10_000
ODD_NAMES = r"""dag {
"x\"); file.create('ran'); (\"" [exposure]; "`y` <b>" [outcome]; n [adjusted]; "if" [adjusted, binary]
"年齢" [adjusted]; "体重" [adjusted]; "2 a" [adjusted]; recursive [adjusted]; rnorm [adjusted]; rows [adjusted]
{n "if" "年齢" rnorm} -> "x\"); file.create('ran'); (\"" -> "`y` <b>"
{n "if" "体重" "2 a" recursive rows} -> "`y` <b>"
"年齢" <-> "`y` <b>" [beta=-0.3]
}"""


@pytest.fixture
def run_r(missing, tmp_path):
    if not shutil.which("Rscript"):
        missing("No Rscript on PATH.")

    def run(script):
        (tmp_path / "study.R").write_text(f"{script}write.csv(performance, stderr())\n", "utf-8")
        done = subprocess.run(["Rscript", "--vanilla", "study.R"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "coverage" in done.stdout
        assert [path.name for path in tmp_path.glob("r*")] == []
        return pd.read_csv(io.StringIO(done.stderr), index_col=0)

    return run


def assert_agrees(theirs, ours, attempts, measures=("coverage", "bias", "fitted")):
    """Under our long run's figures, R's are within Monte Carlo error. Half a dataset allows for counts being whole."""
    assert len(theirs) == len(ours)
    theirs = theirs.set_axis(ours.index)
    spread = np.sqrt(1 / theirs.fitted + 1 / ours.replicates)
    share = ours.replicates / (ours.replicates + ours.failed)
    pairs = {
        "coverage": (theirs.coverage - ours.coverage, np.sqrt(ours.coverage * (1 - ours.coverage)), 0.5 / attempts),
        "bias": (theirs.bias - ours.bias, ours.empirical_sd, 0),
        "fitted": (theirs.fitted / attempts - share, np.sqrt(share * (1 - share)), 0.5 / attempts),
    }
    gaps = [np.maximum(abs(pairs[name][0]) - pairs[name][2], 0) for name in measures]
    assert_within_mcse(np.concatenate(gaps), np.concatenate([pairs[name][1] * spread for name in measures]))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("table2", {"n": 150, "confounded": True}),
        ("table2", {"n": 100, "worlds": "fixed", "controls": ("L", "W"), "outcome_sd": 0.5, "level": 0.8}),
        ("double-robust", {"n": 500, "propensity_wrong": True, "outcome_wrong": True, "outcome_interaction": 1.5}),
        ("double-robust", {"n": 250, "outcome_wrong": True, "bound": 0.3, "confounding": 0.3, "steepness": 1.5}),
        ("double-robust", {"n": 50}),
        ("your-graph", {"n": 100, "example": "stroke-hidden", "against": "direct"}),
        ("your-graph", {"n": 100, "graph": ODD_NAMES}),
    ],
)
def test_the_r_script_finds_what_the_page_shows(run_r, name, settings):
    lesson = catalogue.find(name)
    values = lesson.defaults | settings
    study = lesson.study_for(values)
    script = handout.of_screen(lesson, study, first_screen(lesson, study), values).script()
    assert len(script.splitlines()) < 60
    assert "library(" not in script
    long_run = lesson.narrowed(lesson.study_for(values | {"replicates": LONG_RUN}), values)
    assert_agrees(run_r(script), lesson.cells(long_run.summary(), values), 1000)


@pytest.mark.parametrize("model", ["right", "wrong"])
def test_the_r_script_of_the_hard_case_has_our_coverage(run_r, model):
    """With both models wrong, a few wild datasets decide the bias, which then has no usable standard error."""
    study = DoubleRobust(design="kang-schafer", n=200, replicates=3000, estimators=["aipw", "tmle"])
    ours = study.summary().query("propensity == outcome == @model")
    assert_agrees(run_r(in_r(study, model, model)), ours, 1000, ["coverage"])


@pytest.mark.parametrize(
    ("world", "models"),
    [
        ({"interval": "sandwich", "propensity_interaction": -2}, ("wrong", "right")),
        ({"interval": "sandwich", "bound": 0.3}, ("right", "wrong")),
        ({"interval": "sandwich", "design": "kang-schafer", "bound": 0.05}, ("wrong", "wrong")),
        ({"interval": "bootstrap", "propensity_interaction": -2}, ("wrong", "right")),
    ],
)
def test_the_r_script_gives_our_standard_errors_on_our_rows(run_r, tmp_path, world, models):
    """R's `sample` is replaced, so that the bootstrap gets our resamples too."""
    study = DoubleRobust(n=300, replicates=1, estimators=["aipw", "tmle"], **world)
    study.dataset(300).to_csv(tmp_path / "ours.csv")
    np.savetxt(tmp_path / "draws.txt", np.concatenate(list(resamples(300, study.seed))) + 1, "%d")
    functions = in_r(study, *models).partition("results <- ")[0].replace("cbind(error, hit", "cbind(error, se, hit")
    theirs = run_r(
        f'{functions}draws <- file("draws.txt", "r")\nsample <- function(n, replace) scan(draws, n = n, quiet = TRUE)\n'
        'performance <- analyse(read.csv("ours.csv"))\ncat("coverage")\n'
    )
    ours = study.simulate().where(propensity=models[0], outcome=models[1]).table()
    np.testing.assert_allclose(theirs[["error", "se"]].T, [ours.estimate - ours.truth, ours.se], rtol=1e-6)
