import io
import json

import pandas as pd
import pytest

from simcore import Table2
from simcore.core import export
from tests.support import run_command

MEASURES = ["bias", "empirical_sd", "model_se", "rmse", "coverage"]


def read_csv(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize("estimates", [False, True])
def test_the_command_prints_exactly_what_python_returns(capsys, monkeypatch, form, estimates):
    monkeypatch.setattr(export, "PIECE", 17)
    options = ["--n", "20,5000", "--replicates", 30, "--seed", 7, "--level", 0.8, "--outcome-sd", 0.5, "--format", form]
    status, out, err = run_command(capsys, "table2", *options, *["--estimates"] * estimates)
    study = Table2(n=[20, 5000], replicates=30, seed=7, level=0.8, outcome_sd=0.5)
    printed = read_csv(out) if form == "csv" else pd.DataFrame(json.loads(out, parse_constant=pytest.fail))
    assert (status, err) == (0, "")
    expected = study.estimates() if estimates else study.summary()
    pd.testing.assert_frame_equal(printed, expected, check_exact=True, check_dtype=False)


def test_the_default_is_the_published_design_with_the_documented_columns(capsys):
    out = run_command(capsys, "table2", "--format", "csv")[1]
    table = read_csv(out)
    assert out.splitlines()[1].startswith("true,2500,X,")
    assert (len(table), set(table.n), set(table.replicates + table.failed)) == (30, {2500, 5000, 10000}, {500})
    assert {"miss_mean_abs_error", "expected_coverage", *MEASURES, *(f"{name}_mcse" for name in MEASURES)} <= set(table)


def test_the_aligned_table_shows_each_measure_with_its_error(capsys):
    lines = run_command(capsys, "table2")[1].splitlines()
    first = Table2().summary().iloc[0]
    assert (len(lines), len(set(map(len, lines)))) == (31, 1)
    assert f"{first.coverage:.4f} ({first.coverage_mcse:.4f})" in lines[1]


def test_text_in_a_csv_stays_text():
    table = pd.DataFrame({"=name": ["=1+1", 'a"b', "-x", "c,d"], "value": [-1.5, 2, 3, 4]})
    assert read_csv("".join(export.as_csv(table))).to_dict("list") == {
        "'=name": ["'=1+1", 'a"b', "'-x", "c,d"],
        "value": [-1.5, 2, 3, 4],
    }
