import gzip
import json
import re
from decimal import Decimal
from html import unescape
from pathlib import Path

import numpy as np
from scipy import stats
from streamlit.testing.v1 import AppTest

from simcore.cli import main
from simcore.room.rounds import plan_for
from simcore.teaching.catalogue import lessons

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


def plain(html):
    """A piece of HTML as the text that a reader sees."""
    return " ".join(unescape(re.sub("<[^>]+>", " ", html)).split())


def table_rows(html):
    """The rows of every table in some HTML, each a dict by column title."""
    rows = []
    for table in re.findall("<table>.*?</table>", html):
        titles, *body = (
            [plain(cell) for cell in re.findall("<t[hd][^>]*>(.*?)</t[hd]>", row)]
            for row in re.findall("<tr>(.*?)</tr>", table.replace("<thead>", ""))
        )
        rows += [dict(zip(titles, cells, strict=True)) for cells in body]
    return rows


def assert_reads_as(text, value):
    """The first figure in some text is this value, to the digits shown. A missing value fails."""
    sign, figure, unit = re.search(r"([<>]?)(−?\d[\d,.]*(?:e[+−]\d+)?)(%?)", text).groups()
    figure = Decimal(figure.replace("−", "-").replace(",", "").rstrip("."))
    step = 10.0 ** figure.as_tuple().exponent
    assert abs(float(figure) - value * (100 if unit else 1)) <= step * (1 if sign else 0.5001), (text, value)


def assert_is_coverage(text, cell):
    """A coverage as a table gives it: from few datasets a count, and never with an error of zero."""
    if not cell.replicates:
        assert text == "–"
    elif cell.replicates < 30:
        assert text == f"{round(cell.coverage * cell.replicates)} of {cell.replicates}"
    else:
        assert_reads_as(text, cell.coverage)
        assert ("±" in text) == (0 < cell.coverage < 1)


def words(page):
    """Everything that a page says, including every variant of its live parts."""
    parts = [element.value for element in (*page.markdown, *page.caption)]
    parts += [element.proto.body for element in page.get("html")]
    for element in page.get("bidi_component"):
        sent = element.proto.bytes
        data = json.loads(element.proto.json or (gzip.decompress(sent) if sent.startswith(b"\x1f\x8b") else sent))
        parts += [data.get("html", ""), *(html for _, html in data.get("variants", []))]
    return "\n".join(parts)


def plan_of(study, focus, **scenario):
    """A round of the lesson that has this study, which is at one size and in one condition."""
    (lesson,) = (each for each in lessons().values() if each.study is type(study))
    values = {name: getattr(study, name) for name in study.settings()}
    values |= {name: values[name][0] for name in lesson.live if name in values}
    values |= {box.setting: scenario[box.key] == box.values[1] for box in lesson.boxes if box.key}
    return plan_for(lesson, values, focus)
