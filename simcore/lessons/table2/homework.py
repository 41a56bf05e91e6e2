"""The exercises. Each student's controls are valid for X, and the questions are about the controls' own rows."""

from dataclasses import replace

from numpy.random import Generator

from simcore.teaching.homework.arrow_questions import ADJUSTMENT_SET, COVERAGE, VERDICT
from simcore.teaching.homework.dealing import dealt
from simcore.teaching.homework.number_questions import ESTIMATE, LIMIT, TOTAL_EFFECT
from simcore.teaching.homework.versions import LETTERS, random_world, some
from simcore.teaching.homework.world import World

CONTROLS = 3


def study(rng: Generator) -> World:
    """Three controls that identify X's effect, and perhaps a fourth variable that is left out."""
    while True:
        world = random_world(rng, CONTROLS + int(rng.integers(2)), after=0)
        term, *others = controls = some(rng, world.candidates, CONTROLS)
        if world.verdict(controls).kind == "total" and world.verdict(()).kind != "total":
            return replace(world, term=term, controls=("X", *others), sound="X")


EXERCISES = tuple(
    dealt(ask, study, title, LETTERS)
    for ask, title in (
        (VERDICT, "What does a control's row estimate?"),
        (COVERAGE, "Which controls keep their coverage?"),
        (TOTAL_EFFECT, "Trace a control's total effect"),
        (LIMIT, "Where will a control's coefficient settle?"),
        (ADJUSTMENT_SET, "Give a control an adjustment set of its own"),
        (ESTIMATE, "Which estimate would you report?"),
    )
)
