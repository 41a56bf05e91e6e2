"""Questions answered with a number: a total effect, a coefficient's limit, and the estimate to report."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from math import isclose, prod

import numpy as np
from markupsafe import Markup
from numpy.random import Generator

from simcore.graphs.paths import Edge
from simcore.graphs.verdicts import Dag
from simcore.teaching.homework import figures
from simcore.teaching.homework.arrow_questions import CLEARLY, LINEAR, reason, regressing, roles, with_controls
from simcore.teaching.homework.dealing import Ask, Posed, apart
from simcore.teaching.homework.question import Number, Question
from simcore.teaching.homework.versions import some
from simcore.teaching.homework.world import Names, World
from simcore.teaching.wording import listed

MOST_PATHS, LONGEST_PATH = 5, 5  # that a student is asked to trace, and the arrows in one
MOST_CONTROLS = 8
BY_HAND, AS_PRINTED = 0.0101, 0.0051  # tolerances: steps rounded to two decimals, and one such rounding
APART = 0.05  # the least gap between the answer and a usual wrong value
Slips = list[tuple[float, str]]


def short(value: float) -> str:
    """With no needless zeros."""
    return f"{round(value, 4):zg}".replace("-", "−")


def factor(value: float) -> str:
    return f"({short(value)})" if value < 0 else short(value)


def _traceable(world: World, start: str, held: Sequence[str] = ()) -> list[Names] | None:
    paths = sorted(islice(world.paths(start, held), MOST_PATHS + 1), key=len)
    return paths if len(paths) <= MOST_PATHS and all(len(path) <= LONGEST_PATH + 1 for path in paths) else None


def _traced(world: World, paths: Sequence[Names]) -> str:
    """The sum of products, written out."""
    products = [prod(world.along(path)) for path in paths]
    steps = [
        f"{' → '.join(path)} gives {' × '.join(map(factor, world.along(path))) + ' = ' if path[2:] else ''}"
        f"{short(product)}."
        for path, product in zip(paths, products, strict=True)
    ]
    if len(paths) > 1:
        steps.append(f"Their sum is {' + '.join(map(factor, products))} = {short(sum(products))}.")
    return " ".join(steps)


def _by_hand(answer: float, slips: Slips) -> Number | None:
    """None if a slip, or a guess of 0, comes near the answer."""
    if not all(apart(answer, value, APART) for value in (0, *dict(slips))):
        return None
    return Number([answer], BY_HAND, slips)


def _total_effect(world: World) -> Posed | None:
    term, outcome = world.term, world.outcome
    if not (paths := _traceable(world, term)):
        return None
    total, slips = world.carried_by(paths), Slips()
    if len(paths[-1]) > 2:
        added = sum(sum(world.along(path)) for path in paths)
        slips.append((added, "That adds the coefficients along a path. Multiply along each path, then add the paths."))
    if len(paths) > 1 and len(paths[0]) == 2:
        slips.append((world.arrows[term, outcome], "That is the direct effect alone. Add the indirect paths."))
    if len(paths) > 1:
        slips += [(total - world.carried_by([path]), f"That leaves out {' → '.join(path)}.") for path in paths]
    if not (key := _by_hand(total, slips)):
        return None
    question = Question(
        f"{LINEAR} What is the total effect on {outcome} of raising {term} by 1? Give two decimals.",
        key,
        f"Multiply the coefficients along each path that follows the arrows from {term} to {outcome}, and add the "
        f"paths. {_traced(world, paths)} A path that runs against an arrow carries no effect.",
        lambda: figures.side_by_side(figures.graph(world, {term: "exposure"}, coefficients=True)),
    )
    return question, [min(len(paths), 3)] if len(paths[-1]) > 2 else []


def _left_out(world: World) -> dict[str, list[Names]]:
    """The term's own causes that are not in the regression and reach the outcome past it, with those paths."""
    causes = sorted(world.dag.parents[world.term].difference(world.controls))
    found = {cause: list(islice(world.paths(cause, world.terms), 3)) for cause in causes if cause != world.outcome}
    return {cause: paths for cause, paths in found.items() if paths}


def _hand_limit(world: World, paths: Sequence[Names], left_out: dict[str, list[Names]]) -> float:
    pulls = [(world.arrows[cause, world.term], world.carried_by(own)) for cause, own in left_out.items()]
    return world.carried_by(paths) + sum(a * b / (1 + a**2) for a, b in pulls)


def _limit(world: World) -> Posed | None:
    term, outcome, left_out = world.term, world.outcome, _left_out(world)
    paths = _traceable(world, term, world.controls)
    if paths is None or len(left_out) > 1 or any(len(own) > 2 for own in left_out.values()):
        return None
    # The rule must hold for the graph, and not by an accident of round coefficients.
    irregular = np.random.default_rng(0).uniform(0.5, 1, len(world.arrows)).tolist()
    generic = replace(world, arrows=dict(zip(world.arrows, irregular, strict=True)))
    if not isclose(_hand_limit(generic, paths, left_out), generic.limits(world.terms)[term], abs_tol=1e-9):
        return None
    limit, unblocked = _hand_limit(world, paths, left_out), world.carried_by(paths)
    verdict = world.verdict(world.controls)
    parts, slips = [], Slips()
    if verdict.mediators:
        held = listed(verdict.mediators, "or")
        parts.append(f"The regression holds its terms fixed, so no effect passes through {held}.")
        slips.append((world.total_effect(term), f"That is the total effect. {parts[0]}"))
    parts.append(_traced(world, paths) or f"No causal path from {term} to {outcome} is open, which gives 0.")
    if indirect := any(len(path) > 2 for path in paths):
        direct = world.arrows.get((term, outcome), 0)
        slips.append((direct, f"That is the arrow alone. {' → '.join(paths[-1])} is not blocked, and counts too."))
    for cause, own in left_out.items():
        a, b = world.arrows[cause, term], world.carried_by(own)
        parts.append(
            f"The common cause {cause} is left out, with a = {short(a)}. For b, {_traced(world, own)} So the bias is "
            f"{factor(a)} × {factor(b)} / {short(1 + a**2)} = {short(limit - unblocked)}."
        )
        slips.append((unblocked, f"That has no bias in it, but the common cause {cause} is left out."))
    if not (key := _by_hand(limit, slips)):
        return None
    parts.append(f"{'' if left_out else 'No non-causal path is open. '}The coefficient settles on {short(limit)}.")
    question = Question(
        f"{LINEAR} Each variable's own noise has variance 1. {regressing(world)} On what value will the coefficient of "
        f"{term} settle as n grows? Give two decimals. Here, if a common cause is left out, it adds a·b/(1 + a²), "
        f"where a is its arrow into {term}, and b is its effect on {outcome} with all the regression's terms held "
        "fixed.",
        key,
        " ".join(parts),
        lambda: figures.side_by_side(figures.graph(world, roles(world), coefficients=True)),
    )
    kinds = {"biased": left_out, "indirect": indirect, "blocked": verdict.mediators}
    return question, [kind for kind, present in kinds.items() if present][:1]


def _with_any_controls(rng: Generator, world: World) -> World:
    """Unless it has its regression: a few at random, or else most of the term's causes and perhaps one more."""
    if world.controls or rng.random() < 0.5:
        return with_controls(rng, world)
    causes = [name for name in world.candidates if name in world.dag.parents[world.term] and rng.random() < 0.8]
    extra = some(rng, world.candidates, int(rng.integers(2)))
    return replace(world, controls=tuple(dict.fromkeys([*causes[:MOST_CONTROLS], *extra])))


@lru_cache(maxsize=64)
def _smallest_set(edges: tuple[Edge, ...], term: str, outcome: str, measured: Names) -> list[str] | None:
    return next(iter(Dag(edges).minimal_sets(term, outcome, measured)[0]), None)


def _with_rivals(rng: Generator, world: World) -> World:
    """Up to three regressions, each a few changes from a valid one."""
    least = _smallest_set(tuple(world.arrows), world.term, world.outcome, tuple(world.candidates))
    if least is None or len(least) > MOST_CONTROLS:
        return replace(world, rivals=())
    changeable = sorted({*some(rng, least, 2), *some(rng, world.candidates, 4)})
    changes = [some(rng, changeable, int(rng.integers(4))) for _ in range(6)]
    first, *rivals = dict.fromkeys(tuple(sorted(set(least).symmetric_difference(change))) for change in changes)
    return replace(world, controls=first, rivals=tuple(rivals[:2]))


def _estimate(world: World) -> Posed | None:
    term, models = world.term, [world.controls, *world.rivals]
    if len(models) < min(3, 1 + len(world.candidates)):
        return None
    models = [models[i] for i in np.random.default_rng(world.seed).permutation(len(models))]
    verdicts = [world.verdict(model) for model in models]
    valid = [i for i, verdict in enumerate(verdicts) if verdict.kind == "total"]
    wrong, total = [i for i in range(len(models)) if i not in valid], world.total_effect(term)
    if not (valid and wrong and all(apart(world.limits([term, *models[i]])[term], total, CLEARLY) for i in wrong)):
        return None
    fits = [world.fit([term, *model]) for model in models]
    values = [round(fit[term].estimate, 3) for fit in fits]
    if not all(apart(values[i], values[j], APART) for i in valid for j in wrong):
        return None
    reasons = [
        f"Model {i + 1} is {'valid' if i in valid else 'not valid'}, as {reason(world, verdict, term)}"
        for i, verdict in enumerate(verdicts)
    ]

    def shown() -> Markup:
        return figures.side_by_side(figures.graph(world, {term: "exposure"}), figures.regressions(world, fits))

    question = Question(
        f"{LINEAR} These regressions were fitted to one dataset of yours. Which printed coefficient would you "
        f"report as the total effect of {term} on {world.outcome}? Type the number.",
        Number([values[i] for i in valid], AS_PRINTED, [(values[i], reasons[i]) for i in wrong]),
        f"{' '.join(reasons)} So report {listed([figures.printed(values[i]) for i in valid], 'or')}. The true total "
        f"effect is {short(round(total, 3))}. Neither stars nor more controls make a model valid.",
        shown,
    )
    if len(valid) > 1:
        return question, []  # the two that agree give it away
    size, sizes = len(models[valid[0]]), list(map(len, models))
    return question, [(size == min(sizes), size == max(sizes))]


TOTAL_EFFECT = Ask("Trace a total effect", _total_effect)
LIMIT = Ask("Where will the coefficient settle?", _limit, _with_any_controls)
ESTIMATE = Ask("Which estimate would you report?", _estimate, _with_rivals)
