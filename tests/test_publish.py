import base64
import gzip
import json
import re

import pyarrow as pa
import pytest

import simcore
from simcore.publishing.contents import contents
from simcore.publishing.files import OURS, save
from simcore.publishing.recording import Recording
from simcore.teaching import catalogue
from simcore.teaching.screen import first_screen
from tests.support import open_page, plain, run_command

# A tab that holds one study in a published file, and says which.
STATED = {"interval": {"n": 500, "propensity_interaction": -2, "replicates": 500}}


def test_a_part_is_recorded_once_for_each_combination_of_what_it_reads():
    def draw(page):
        page.html(str(page["n"]) if page["ticked"] else page.choice("term", "Term", {"a": "A", "b": "B"}))

    recording = Recording(catalogue.find("table2"))
    found = recording.variants(draw, {}, None, (), {"n": (1, 2, 3), "ticked": (False, True), "unread": (1, 2)})
    texts = {tuple(read.values()): plain(json.loads(list(recording.things)[number]))[-1] for read, number in found}
    assert texts == {(False, "a"): "a", (False, "b"): "b", (True, 1): "1", (True, 2): "2", (True, 3): "3"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings", "positions"),
    [
        (
            "table2",
            {"seed": 5, "level": 0.8},
            [{"n": 50}, {"n": 250, "confounded": True, "reveal": True, "term": "J"}],
        ),
        ("double-robust", {"bound": 0.1}, [{"n": 20}, {"n": 5000, "outcome_wrong": True, "all_methods": True}]),
        ("learned", {"n": 200, "replicates": 60}, [{"bandwidth": 0.01, "cross_fit": True}]),
        ("your-graph", {"example": "m-bias"}, [{"n": 100}]),
    ],
)
def test_a_published_tab_has_the_dashboards_tables_and_its_chart_the_screens_data(name, settings, positions):
    lesson = catalogue.find(name)
    values = lesson.defaults | settings
    index, things = json.loads(gzip.decompress(base64.b64decode(contents(lesson, values))))
    for position in positions:
        view = {f"tab_{name}": value for name, value in values.items()} | values | index["start"] | position
        for tab in (tab for tab in index["tabs"] if tab["name"] not in ("exercises", "take")):
            (number,) = (number for read, number in tab["variants"] if read.items() <= view.items())
            page = open_page(
                name.replace("-", "_"), **settings | position | STATED.get(tab["name"], {}), tab=tab["name"]
            )
            theirs = "".join(element.proto.body for element in page.get("html"))
            assert re.findall("<table>.*?</table>", things[number]) == re.findall("<table>.*?</table>", theirs)
            assert "<button" not in things[number]

    chart = things[int(re.search(r'data-kind="chart" data-thing="(\d+)"', things[index["screen"][0][1]])[1])]
    drawn = pa.ipc.open_stream(first_screen(lesson, lesson.study_for(values)).intervals).read_all()
    assert things[chart["data"]["intervals"]] == drawn.to_pydict()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["table3"], "table3"),
        (["table2", "--sead", "2"], "not 'sead'"),
        (["table2", "--seed", "x"], "seed must be a whole number"),
        (["table2", "--confounded", "--seed", "2"], "'--confounded' needs a value"),
        (["table2", "your-graph"], "Name one lesson"),
        (["table2", "--secret", "a long enough secret"], "--class"),
        (["all"], "must be a folder"),
        (["all", "--seed=2"], "for one lesson"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(capsys, tmp_path, arguments, cause):
    status, _, error = run_command(capsys, "publish", *arguments, "--out", tmp_path / "out.html")
    assert (status, cause in error, (tmp_path / "out.html").exists()) == (2, True, False), error


def test_a_page_replaces_only_one_of_ours(tmp_path):
    (tmp_path / "index.html").write_text("<h1>My course</h1>")
    (tmp_path / "old.html").write_bytes(OURS)
    with pytest.raises(simcore.InputError, match="did not make it"):
        save({tmp_path / "old.html": "new", tmp_path / "index.html": "new"})
    assert (tmp_path / "old.html").read_bytes() == OURS
    save({tmp_path / "old.html": "new"})
    assert [path.read_text() for path in sorted(tmp_path.glob("*.html"))] == ["<h1>My course</h1>", "new"]
