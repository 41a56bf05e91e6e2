import re

import pytest

from simcore import Table2, run_stan
from simcore.exact.requests import Request
from tests.support import open_page, words


def test_without_stan_the_page_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("NUISANCE_LAB_STAN", str(tmp_path))
    page = open_page("exact_study")
    assert "install-stan" in page.info[0].value
    assert page.button[0].disabled


@pytest.mark.parametrize(
    "request_",
    [
        Request("study", Table2(n=7, replicates=3, controls="none", level=0.999)),
        Request("study", Table2(n=7, replicates=1, strength=10, confounded=True)),
        Request("calibration", Table2(n=500, replicates=2)),
    ],
)
def test_every_tab_reads_cleanly_for_odd_runs(stan, request_):
    run_stan(request_.study, calibration=request_.kind == "calibration")
    for tab in ("results", "fit", "program", "runs", "take"):
        text = words(open_page("exact_study", run=request_.id, tab=tab))
        assert "not stored" not in text
        assert not re.search(r"\b(nan|inf)\b", text)
