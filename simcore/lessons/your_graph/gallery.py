"""Graphs to start from.

The numbered models follow Cinelli, Forney and Pearl (2022), "A Crash Course in Good and Bad Controls". Their arrows are
taken from secondary sources, and the numbering of models 4 to 6 and 13 is unconfirmed.
"""

from functools import cache

from simcore.graphs.diagram import Diagram, LinkKey
from simcore.graphs.reader import read_graph
from simcore.graphs.source import Example
from simcore.graphs.writer import write_graph
from simcore.lessons.table2.screen import diagram
from simcore.lessons.table2.study import Table2


def _control(title: str, arrows: str, z: str, story: str, u: str = "") -> Example:
    """X's effect on Y, adjusting for Z. Names that start with U are hidden. `z` and `u` are positions."""
    pairs = [arrow.split(">") for arrow in arrows.split()]
    places = {"X": "0,2", "Y": "4,2", "M": "2,2", "W": "2.7,1", "U1": "0,0", "U2": "4,0", "Z": z, "U": u}
    roles = {"X": "exposure,", "Y": "outcome,", "Z": "adjusted,", "U": "latent,"}
    names = sorted({name for pair in pairs for name in pair})
    lines = [f'{name} [{roles.get(name[0], "")}pos="{places[name]}"]' for name in names]
    lines += [f"{source} -> {target} [beta=0.8]" for source, target in pairs]
    return Example(title, story, "\n".join(['dag {\nbb="0,0,4,2.2"', *lines, "}\n"]))


_STROKE = """dag {
HIV [exposure,pos="1,2"]
Stroke [outcome,pos="3,2"]
Age [adjusted,pos="0,1"]
Smoking [adjusted,pos="1.5,0"]
Age -> Smoking [beta=0.5]
Age -> HIV [beta=0.5]
Age -> Stroke [beta=0.5]
Smoking -> HIV [beta=0.4]
Smoking -> Stroke [beta=0.4]
HIV -> Stroke [beta=0.3]
"""

GALLERY = {
    "blank": Example(
        "A blank start",
        "Give the variables your own names with Rename. Add more below the picture, and join them with Arrow.",
        'dag {\nbb="0,0,4,2.2"\nX [exposure,pos="0.4,2"]\nY [outcome,pos="3.6,2"]\n}\n',
    ),
    "stroke": Example(
        "HIV and stroke",
        "Westreich and Greenland (2013) named the Table 2 fallacy with these arrows; the coefficients are made up. "
        "The row for HIV is a total effect, but those for Smoking and Age are only direct effects.",
        _STROKE + "}\n",
    ),
    "stroke-hidden": Example(
        "HIV and stroke, with a hidden cause",
        "Westreich and Greenland's second graph adds a hidden cause of Smoking and Stroke. HIV's row survives, while "
        "Smoking's is confounded and adjusting for Smoking biases Age's too.",
        _STROKE + 'U [latent,pos="3,0.3"]\nU -> Smoking [beta=1]\nU -> Stroke [beta=1]\n}\n',
    ),
    "table2": Example(
        "The Table 2 lesson",
        "This is Nafa's (2022) graph, in one fixed world with U → Z on. With the four controls, X's row is its "
        "total effect, while each control's own row is biased.",
        write_graph(diagram(Table2(worlds="fixed"), confounded=True)),
    ),
    "omitted": Example(
        "An omitted variable",
        "Z causes both X and Y, so leaving it out biases X's row. Click Z to adjust for it, and the bias goes.",
        'dag {\nX [exposure,pos="0,2"]\nY [outcome,pos="4,2"]\nZ [pos="2,0"]\n'
        "Z -> X [beta=0.8]\nX -> Y [beta=0.8]\nZ -> Y [beta=0.8]\n}\n",
    ),
    "mediator": _control(
        "A mediator (model 11)",
        "X>Z Z>Y",
        "2,1",
        "All of X's effect passes through Z. Hold Z fixed, and X seems to do nothing.",
    ),
    "collider": _control(
        "A collider (model 17)",
        "X>Y X>Z Y>Z",
        "2,0.3",
        "Z is an effect of both X and Y. Among people with the same Z, those with more X tend to have less of Y's "
        "other causes, which here hides most of X's effect.",
    ),
    "m-bias": _control(
        "M-bias (model 7)",
        "U1>X U1>Z U2>Z U2>Y X>Y",
        "2,1",
        "Z is associated with both X and Y and is an effect of neither, so it looks like a confounder. Adjusting for "
        "it opens a path that was closed.",
    ),
    "amplification": _control(
        "Bias amplification (model 10)",
        "Z>X U>X U>Y X>Y",
        "0,0.3",
        "Hidden U confounds X, and Z affects Y only through X. Adjusting for Z removes some of X's harmless variation, "
        "so in this linear model the bias grows.",
        u="2.3,0.3",
    ),
    "model-1": _control(
        "A common cause (model 1)",
        "Z>X Z>Y X>Y",
        "2,0.3",
        "Z causes both X and Y. Adjusting for it closes the only back-door path.",
    ),
    "model-2": _control(
        "A stand-in on X's side (model 2)",
        "U>Z Z>X U>Y X>Y",
        "1,1",
        "The common cause U is hidden, but reaches X only through Z. For X's row, adjusting for Z is enough.",
        u="2,0",
    ),
    "model-3": _control(
        "A stand-in on Y's side (model 3)",
        "U>X U>Z Z>Y X>Y",
        "3,1",
        "The hidden U reaches Y, apart from through X, only by way of Z. Adjusting for Z blocks that path.",
        u="2,0",
    ),
    "model-4": _control(
        "A common cause of X and a mediator (model 4)",
        "Z>X Z>M X>M M>Y",
        "1,0.3",
        "Z causes X and the mediator M. That confounds X and Y too, and adjusting for Z removes it.",
    ),
    "model-5": _control(
        "A stand-in on X's side, with a mediator (model 5)",
        "U>Z Z>X U>M X>M M>Y",
        "0.4,1",
        "Hidden U causes the mediator M, and reaches X through Z. Adjusting for Z closes the back door.",
        u="1.2,0",
    ),
    "model-6": _control(
        "A stand-in on the mediator's side (model 6)",
        "U>X U>Z Z>M X>M M>Y",
        "1.7,1",
        "Hidden U causes X, and reaches the mediator M through Z. Adjusting for Z closes the back door.",
        u="0.9,0",
    ),
    "model-7v": _control(
        "Biased either way (model 7, varied)",
        "U1>X U1>Z U2>Z U2>Y Z>Y X>Y",
        "2,1",
        "Z is a collider on one path and a confounder on another. Adjusting closes one by opening the other.",
    ),
    "model-8": _control(
        "A cause of the outcome (model 8)",
        "Z>Y X>Y",
        "4,0.3",
        "Z affects only Y, so X's row is unbiased with it or without. Adjusting for it narrows X's interval.",
    ),
    "model-9": _control(
        "A cause of the exposure (model 9)",
        "Z>X X>Y",
        "0,0.3",
        "Z affects Y only through X, so X's row is unbiased with it or without. Adjusting for it widens X's interval.",
    ),
    "model-11v": _control(
        "A confounded mediator (model 11, varied)",
        "X>Z Z>Y U>Z U>Y",
        "2,2",
        "The mediator Z shares a hidden cause with Y. Adjusting for it gives neither X's total nor its direct effect.",
        u="3,0.3",
    ),
    "model-12": _control(
        "An effect of a mediator (model 12)",
        "X>M M>Y M>Z",
        "2,0.3",
        "Z is not on the causal path, but it measures the mediator M. Adjusting for it hides part of X's effect.",
    ),
    "model-13": _control(
        "A cause of a mediator (model 13)",
        "X>M Z>M M>Y",
        "2,0.3",
        "Z causes the mediator and is independent of X. Here, adjusting for it narrows X's interval and adds no bias.",
    ),
    "model-14": _control(
        "An effect of the exposure (model 14)",
        "X>Y X>Z",
        "1,0.3",
        "Z is an effect of X alone, and adjusting for it does not bias X's row. It only costs precision.",
    ),
    "model-15": _control(
        "A shield against selection (model 15)",
        "X>Y X>Z Z>W U>W U>Y",
        "1,1",
        "As it stands, X's row is unbiased with Z or without. Adjust for W too, and Z blocks the path that W opens.",
        u="4,0",
    ),
    "model-16": _control(
        "A collider with a hidden cause (model 16)",
        "X>Y X>Z U>Z U>Y",
        "1.7,0.8",
        "Z is an effect of X and of a hidden cause of Y. Adjusting for it ties X to that cause.",
        u="3.5,0",
    ),
    "model-18": _control(
        "An effect of the outcome (model 18)",
        "X>Y Y>Z",
        "4,0.3",
        "Z is a noisy measure of the outcome. Adjusting for it partly holds Y fixed, and here shrinks X's coefficient.",
    ),
}


def story(name: str, text: str | None, diagram: Diagram | None) -> str:
    """An example's story lasts as long as its arrows do. `text` is None until the example is changed."""
    if text is None or not _arrows(name):  # the blank start's is advice, which holds for any graph
        return GALLERY[name].story
    arrows = {link.key for link in diagram.links} if diagram else None
    return f"Before your changes: {GALLERY[name].story}" if arrows == _arrows(name) else ""


@cache
def _arrows(name: str) -> set[LinkKey]:
    return {link.key for link in read_graph(GALLERY[name].text).links}
