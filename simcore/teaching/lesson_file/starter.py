"""A first lesson file for a graph, for its author to go on from."""

import re
from contextlib import suppress

from simcore.core.inputs import InputError
from simcore.graphs.writer import write_graph
from simcore.studies.own_graph import OwnGraph
from simcore.teaching.homework.graph_questions import about_graph
from simcore.teaching.lesson_file.reader import USUAL_N, check_graph
from simcore.teaching.lesson_file.study import BOXES
from simcore.teaching.wording import level_percent

STORY = """<!-- Tell your story here. Words in braces are replaced by computed values. `nuisance-lab new-lesson FILE`
writes an example that explains every part, and `nuisance-lab --lessons FOLDER` serves this file's folder. -->

We made these data, so we know that the [[total effect]] of {name} is {total effect}. As more people are studied, the
regression's estimate settles on {limit}."""
LARGER = """### With 5,000 people in place of 100, how often will the first row's interval hold the truth?

- Start: n = 100
- Change: n = 5000
- Predict: coverage

Coverage is {coverage}, where it was {coverage before}."""
TICKED = """- Start: untick 1
- Change: tick 1
- Predict: verdict

It is {verdict}. It settles on {limit}, and the total effect is {total effect}."""
EXERCISES = {
    "adjustment set": "What should be adjusted for?",
    "verdict": "What does the row mean?",
    "total effect": "What is the total effect?",
}
_PLAIN = re.compile(r"[^\W_][\w .-]{0,29}")  # any other name stays in the graph's block, where it can be quoted


def starter(study: OwnGraph) -> str:
    """Its boxes are the graph's controls, or else those that its exposure needs."""
    diagram, (exposure, *adjusted), outcome = study.diagram, study.panels, study.regression.outcome
    check_graph(diagram, graph := write_graph(diagram))
    needed = next(iter(study.rows[0].minimal_sets), [])
    held = study.rows[0].verdict.mediators if study.against == "direct" else ()  # a box on one would move the truth
    named = [name for name in [*adjusted, *needed] if _PLAIN.fullmatch(name) and name not in held]
    boxes = list({name.casefold(): name for name in named}.values())
    boxes = boxes[: len(BOXES)]
    start = [f"n = {USUAL_N}", *(f"tick {i}" for i, name in enumerate(boxes, 1) if name in adjusted)]
    is_plain = _PLAIN.fullmatch(exposure) and _PLAIN.fullmatch(outcome)
    parts = [
        f"# Does {exposure} affect {outcome}?" if is_plain else "# Does the exposure affect the outcome?",
        f"- Format: 1\n- Start: {'; '.join(start)}\n- Level: {level_percent(max(0.5, study.level))}\n"
        f"- Against: {'direct' if held else 'total'} effect",
        STORY,
        f"## Graph\n\n```\n{graph}```",
        "## Tick boxes",
        *(f"### Adjust for {name}\n\n- Adjust: {name}" for name in boxes),
        "## Guided path",
        LARGER,
        *(f"### Adjust for {name}. What does the first row estimate now?\n\n{TICKED}" for name in boxes[:1]),
        "## Exercises",
    ]
    for ask, title in EXERCISES.items():
        for term in (exposure, "") if is_plain and ask == "adjustment set" else ("",):
            with suppress(InputError):  # not every question suits every graph
                about_graph(diagram, ask, term)
                parts.append(f"### {title}\n\n- Ask: {ask}{term and f' for {term}'}")
                break
    return "\n\n".join(parts) + "\n"
