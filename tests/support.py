import json
from pathlib import Path

import numpy as np
from scipy import stats
from streamlit.testing.v1 import AppTest

from simcore.cli import main

REFERENCE = Path(__file__).parent / "reference"
ROOT = Path(__file__).parent.parent
FALSE_ALARM = 0.001  # the chance that correct code fails one statistical test, shared among its comparisons


def assert_within_mcse(difference, mcse, rounding=0.0):
    """Every difference is within Monte Carlo error, with Bonferroni's allowance for their number."""
    difference = np.abs(np.asarray(difference, float))
    bound = stats.norm.isf(FALSE_ALARM / 2 / difference.size) * np.asarray(mcse, float) + rounding
    assert (difference <= bound).all(), f"differences {difference} exceed {bound}"


def run_command(capsys, *arguments):
    status = main([str(argument) for argument in arguments])
    return status, *capsys.readouterr()


def open_page(name, **query):
    """A page, run without a browser."""
    page = AppTest.from_file(ROOT / "pages" / f"{name}.py", default_timeout=120)
    page.query_params.update({key: str(value) for key, value in query.items()})
    page.run()
    assert not page.exception, page.exception
    return page


def words(page):
    """Everything that a page says, including every variant of its live parts."""
    parts = [element.value for element in (*page.markdown, *page.caption)]
    parts += [element.proto.body for element in page.get("html")]
    for element in page.get("bidi_component"):
        data = json.loads(element.proto.json or element.proto.bytes)
        parts += [data.get("html", ""), *data.get("variants", {}).values()]
    return "\n".join(parts)
