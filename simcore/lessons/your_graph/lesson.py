from dataclasses import replace

from simcore.core import inputs
from simcore.core.settings import Setting
from simcore.graphs.diagram import LONGEST_NAME
from simcore.graphs.link import from_link, to_link
from simcore.lessons.your_graph import board, homework, outline, screen
from simcore.lessons.your_graph.gallery import GALLERY
from simcore.studies.own_graph import OwnGraph
from simcore.teaching import graph_screen, r_script, verdicts
from simcore.teaching.lesson import Lesson, Slider, Values
from simcore.teaching.live import LiveHtml
from simcore.teaching.page import Tab
from simcore.teaching.wording import listed


def build(values: Values) -> OwnGraph:
    text = GALLERY[values["example"]].text if values["graph"] is None else values["graph"]
    settings = {name: values[name] for name in ("level", "against")}
    return replace(
        board.page_study(board.parse(text), values["n"], values["replicates"], **settings), seed=values["seed"]
    )


LESSON = Lesson(
    name="your-graph",
    order=30,
    title="Your own graph",
    menu="Your graph",
    question="What does each row of your Table 2 mean?",
    story="Any causal graph gives a verdict on every row of its regression, and says how to fix it.",
    study=OwnGraph,
    slider=Slider(start=1000),
    page_settings={
        "example": Setting("stroke", inputs.Choice("example", list(GALLERY))),
        "graph": Setting(None, lambda text: text, to_link=to_link, from_link=from_link),
        "term": Setting("", inputs.Text("term", LONGEST_NAME)),
    },
    build=build,
    process=lambda study: " ".join(
        ["Each variable is a weighted sum of its causes, plus normal noise.", *verdicts.graph_notes(study)]
    ),
    estimand=lambda study: f"Each term's {study.against} effect on {study.regression.outcome}.",
    methods=lambda study: f"Least squares of {study.regression.outcome} on {listed(study.regression.terms)}.",
    measures=("verdict", *Lesson.measures, "half_coverage_n"),
    focus=None,
    score=graph_screen.score,
    conclude=screen.conclude,
    picture=lambda study, cells: LiveHtml.fixed(board.still_picture(study.diagram)),
    picture_on_card=True,
    script=lambda study, values: r_script.of_graph(study),
    introduction=outline.each_row,
    tabs={"numbers": Tab("All the numbers", outline.all_numbers)},
    take_away=graph_screen.with_verdicts,
    exercises=homework.EXERCISES,
)
