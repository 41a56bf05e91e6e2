"""A lesson file's text as a Lesson. Reading simulates nothing."""

import re
from dataclasses import replace
from functools import cache, partial
from textwrap import shorten

from simcore.core.inputs import LEVEL, InputError, Real, Text, quote
from simcore.core.settings import Setting
from simcore.graphs.diagram import Diagram, Link, LinkKey
from simcore.graphs.roles import names_in, reassigned
from simcore.render import markdown
from simcore.teaching import graph_screen
from simcore.teaching.homework.graph_questions import ASKS, about_graph
from simcore.teaching.homework.question import Exercise
from simcore.teaching.lesson import REPLICATES, SIZES, Box, Lesson, Slider
from simcore.teaching.lesson_file import screen
from simcore.teaching.lesson_file.outline import Block, Line, at, folded, mistake, no_text, one_of, outline
from simcore.teaching.lesson_file.quotes import Prose, read_prose, unquoted
from simcore.teaching.lesson_file.stage import Position, Stage, variable
from simcore.teaching.lesson_file.steps import read_step
from simcore.teaching.lesson_file.study import BOXES, BoxedGraph, Switch, parse, ticks_at
from simcore.teaching.page import Page, Tab
from simcore.teaching.screen import MOST_PANELS
from simcore.teaching.tabs import numbers

MOST_VARIABLES, MOST_ARROWS, MOST_BINARY = 30, 100, 6
LONGEST_GRAPH, LONGEST_STORY, LONGEST_HEADLINE, LONGEST_CONCLUSION = 30_000, 20_000, 80, 240
TITLE, QUESTION, SUMMARY = Text("The title", 100), Text("The question", 100), Text("The summary", 200)
NOTE = Text("An exercise's note", 1000)
LABEL, LONGEST_MENU = Text("A tick box's label", 50), 32
USUAL_N, FEWEST_REPLICATES = 500, 100
_ARROW = re.compile(r"(.+?)(<-+>|↔|[-–—]+>|→|<[-–—]+|←)(.+)")


def read_lesson(name: str, text: str, thorough: bool = False) -> Lesson:
    """A mistake is an InputError that starts with its line.

    Only a `thorough` reading, which can take seconds, finds that a regression cannot be fitted or a question asked.
    """
    top, sections = outline(text)
    if "graph" not in sections:
        raise mistake(top.heading, "The lesson has no section “## Graph”.")
    items = {name: section.items for name, section in sections.items()}
    stage = _stage(top, sections["graph"], items.get("tick boxes", []))
    with at(sections["graph"].heading):
        for variant in stage.study.variants.values() if thorough else ():
            variant.covariance()
    study, live = stage.study, [box.setting for box in stage.boxes]
    with at(top.value("start")) as typed:
        opening = {"n": USUAL_N, **dict.fromkeys(live, False)} | stage.moves(typed)
    title = _plain(top.heading, TITLE)
    story = read_prose(top.text, LONGEST_STORY, stage, [opening])
    with at(top.value("order", str(Lesson.order))) as typed:
        order = Real("Order", 0, 10_000)(typed)
    lesson = Lesson(
        name=name,
        source=text,
        title=title,
        menu=title if len(title) <= LONGEST_MENU else f"{title[: LONGEST_MENU - 1].rstrip()}…",
        question=_plain(top.value("question", title), QUESTION),
        story=_plain(top.value("summary"), SUMMARY) if "summary" in top.keys else _first_words(story),
        order=order,
        study=BoxedGraph,
        slider=Slider(study.n, opening["n"]),
        boxes=stage.boxes,
        fixed={name: getattr(study, name) for name in ("graph", "switches", "against", *BOXES[len(live) :])},
        panels=_rows(top.value("rows to show"), stage),
        process=screen.process,
        estimand=screen.estimand,
        methods=screen.methods,
        measures=("verdict", "limit_bias", *Lesson.measures),
        score=screen.score,
        conclude=partial(screen.conclude, _conclusions(items.get("conclusions", []), stage)),
        picture=partial(screen.picture, len(live)),
        picture_on_card=True,
        script=screen.script,
        take_away=screen.take_away,
        introduction=partial(screen.story, story, opening) if top.text else None,
        tabs={"numbers": Tab("All the numbers", numbers), "rows": Tab("What each row means", _rows_tab)},
        guide=[read_step(item, stage, opening) for item in items.get("guided path", [])],
        exercises=[_exercise(item, stage, opening, thorough) for item in items.get("exercises", [])],
    )
    defaults = {"replicates": study.replicates, "level": study.level} | {box: opening[box] for box in live}
    changed: dict[str, Setting] = {name: replace(lesson.settings[name], default=x) for name, x in defaults.items()}
    return replace(lesson, page_settings=changed)


def _rows_tab(page: Page) -> None:
    page.html(page.compute(screen.rows, replace(page.here, n=page.study.n[:1], seed=0)))


def _plain(line: Line, rule: Text) -> str:
    with at(line) as text:
        if not text:
            raise InputError(f"{rule.name} is empty.")
        return unquoted(rule(text))


def _first_words(story: Prose) -> str:
    """For the card: the first paragraph, short of any sentence that quotes a value."""
    text = ""
    for piece in story.pieces:
        if not isinstance(piece, str):
            text = text[: max(text.rfind(mark) for mark in (". ", ".\n", "? ", "?\n")) + 1]
            break
        text += piece
    return shorten(markdown.paragraphs(text.partition("\n\n")[0][:600]).striptags(), 160, placeholder="…")


def _graph(section: Block) -> str:
    fenced = [line for line in section.text if line.fence]
    if not fenced or fenced[0].fence != fenced[-1].fence:
        raise mistake(section.heading, "This section needs one graph, between two lines of ```.")
    text = "\n".join(line.text for line in fenced[1:-1])
    with at(fenced[0]):
        _at_most(len(text), LONGEST_GRAPH, "characters")
        graph = "\n" * fenced[0].number + text  # so that its messages have the file's line numbers
        diagram = parse(graph)
        check_graph(diagram, text)
        diagram.the("exposure"), diagram.the("outcome")
    return graph


def check_graph(diagram: Diagram, text: str) -> None:
    _at_most(len(diagram.variables), MOST_VARIABLES, "variables")
    _at_most(len(diagram.links), MOST_ARROWS, "arrows")
    _at_most(len(diagram.model.binary_nodes), MOST_BINARY, "binary variables")
    _at_most(len(text), LONGEST_GRAPH, "characters")


def _at_most(count: int, most: int, things: str) -> None:
    if count > most:
        raise InputError(f"A lesson's graph can have at most {most:,} {things}, and this has {count:,}.")


def _stage(top: Block, section: Block, items: list[Block]) -> Stage:
    graph = _graph(section)
    boxes = [Box(name, _plain(item.heading, LABEL)) for name, item in zip(BOXES, items, strict=False)]
    for i, item in enumerate(items):
        if folded(boxes[i].label) in (folded(box.label) for box in boxes[:i]):
            raise mistake(item.heading, "Another tick box has this label.")
    with at(top.value("level", "95%")) as typed:
        if (level := LEVEL(typed)) < 0.5:
            raise InputError("Level must be at least 50%.")
    with at(top.value("against", "total")) as typed:
        against = BoxedGraph.settings()["against"].rule(folded(typed).removesuffix(" effect"))
    switches, both = _switches(parse(graph), items), {box.setting: (True, False) for box in boxes}
    with at(section.heading):
        study = BoxedGraph(graph, switches, SIZES[:1], replicates=1, level=level, against=against, **both)  # type: ignore[arg-type]
        study = replace(study, n=[n for n in SIZES if n <= min(map(graph_screen.largest_n, study.variants.values()))])
        replicates = graph_screen.affordable(REPLICATES, study.seconds, FEWEST_REPLICATES)
        stage = Stage(replace(study, replicates=replicates), boxes)
    with at(top.value("against")):
        for position in stage.positions if against == "direct" else ():
            stage.check_direct(stage.term(""), position, "Judge against the total effect, or mark it [adjusted].")
    return stage


def _switches(whole: Diagram, items: list[Block]) -> tuple[Switch, ...]:
    switches: dict[str | LinkKey, Switch] = {}
    for box, item in enumerate(items):
        no_text(item.text, "tick boxes")
        if not item.keys:
            raise mistake(item.heading, "This box does nothing. Give it “- Adjust: Age” or “- Arrow: Age -> Pay”.")
        for key, lines in item.keys.items():
            for line in lines:
                with at(line) as typed:
                    subjects = _arrows(whole, typed) if key.endswith("arrow") else _controls(whole, typed)
                    for subject in subjects:
                        if subject in switches:
                            raise InputError(f"Tick box {switches[subject][1] + 1} already decides this.")
                        switches[subject] = subject, box, key in ("adjust", "arrow")
    return tuple(switches.values())


def _variables(whole: Diagram, typed: str) -> list[str]:
    """One name, or a list of them."""
    try:
        return [variable(whole, typed)]
    except InputError:
        return [variable(whole, name) for name in names_in(whole, re.sub(";| and ", ",", typed)) or [typed]]


def _controls(whole: Diagram, typed: str) -> list[str]:
    names = _variables(whole, typed)
    reassigned(whole, {"adjusted": names})  # refuses the exposure, the outcome and what is hidden
    return names


def _arrows(whole: Diagram, typed: str) -> list[LinkKey]:
    keys = []
    for part in re.split("[,;]", typed) if len(re.findall("->|<-(?!>)|[→←↔]", typed)) > 1 else [typed]:
        if not (match := _ARROW.fullmatch(part[:300])):
            raise InputError(f"{quote(part)} is not an arrow, such as Age -> Pay.")
        ends, mark = [variable(whole, match[1]), variable(whole, match[3])], match[2]
        both = mark == "↔" or (mark[0], mark[-1]) == ("<", ">")
        source, target = reversed(ends) if mark[0] in "<←" and not both else ends
        if (link := Link(source, target, both)).key not in {each.key for each in whole.links}:
            raise InputError(f"The graph has no arrow {link}. Draw every arrow there, even one that a box turns on.")
        keys.append(link.key)
    return keys


def _rows(line: Line, stage: Stage) -> list[str]:
    """The exposure's row is always shown, and first."""
    terms = stage.study.panels
    with at(line) as typed:
        names = list(dict.fromkeys([terms[0], *_variables(stage.study.whole, typed)])) if typed else []
        if stray := [name for name in names if name not in terms]:
            raise InputError(f"{quote(stray[0])} is never a row of the regression.")
        if len(names) > MOST_PANELS:
            raise InputError(f"The screen has room for {MOST_PANELS} rows, with the exposure's.")
    return names


def _conclusions(items: list[Block], stage: Stage) -> list[screen.Written]:
    written: list[screen.Written] = []
    taken: list[Position] = []
    for item in items:
        with at(item.value("when")) as typed:
            if not (places := [place for place in stage.matching(typed) if place not in taken]):
                raise InputError(
                    "This conclusion would never show: it holds nowhere, or only where an earlier one does."
                )
        taken += places
        headline = read_prose([item.heading], LONGEST_HEADLINE, stage, places)
        written.append((places, headline, read_prose(item.text, LONGEST_CONCLUSION, stage, places)))
    return written


def _exercise(item: Block, stage: Stage, opening: Position, thorough: bool) -> Exercise:
    with at(item.value("start")) as typed:
        diagram = stage.study.variants[ticks_at(opening | stage.moves(typed))].diagram
    with at(item.text[0] if item.text else item.heading):
        note = unquoted(NOTE(" ".join(line.text for line in item.text)))
    title = _plain(item.heading, TITLE)
    with at(item.value("ask")) as typed:
        if not typed:
            raise InputError(f"An exercise needs “- Ask:” and one of: {', '.join(ASKS)}.")
        ask, *named = re.split(" (?:of|for) ", typed, maxsplit=1, flags=re.I)
        term = variable(diagram, *named) if named else ""
        exercise = cache(
            partial(about_graph, diagram, one_of(ask, ASKS, "question"), term, title, note, "start" in item.keys)
        )
        return exercise() if thorough else Exercise(title, lambda rng: exercise().make(rng))
