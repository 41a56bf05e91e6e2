"""Questions that the arrows alone answer: a row's verdict, which rows keep their coverage, an adjustment set."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from numpy.random import Generator

from simcore.graphs.diagram import Role
from simcore.graphs.verdicts import Verdict, reachable
from simcore.teaching.homework import figures
from simcore.teaching.homework.dealing import Ask, Posed, apart
from simcore.teaching.homework.question import Pick, Question, Ticks
from simcore.teaching.homework.versions import some
from simcore.teaching.homework.world import Names, World
from simcore.teaching.verdicts import why_open
from simcore.teaching.wording import listed, number, shortlist

CLEARLY = 0.1  # how far a wrong coefficient must be from an effect
MOST_ROWS = 4
LINEAR = "Take every variable as continuous, and every arrow as a linear effect."
VERDICTS = {
    "total": "Its total effect",
    "direct": "Its direct effect, but not its total effect",
    "biased": "Neither: it is biased",
}
UPSHOTS = {
    "total": "So the row has the whole effect, and nothing else.",
    "direct": "No non-causal path is open, so what is left is the direct effect, which is 0 if there is no arrow.",
    "biased": "So the row picks up an association that is no effect.",
}


def subsets(names: Sequence[str]) -> Iterator[Names]:
    """Smallest first."""
    return (chosen for size in range(len(names) + 1) for chosen in combinations(names, size))


def roles(world: World) -> dict[str, Role]:
    return {**dict.fromkeys(world.controls, "adjusted"), world.term: "exposure"}


def regressing(world: World) -> str:
    chosen = f" The controls were chosen for {world.sound}, whose row is its total effect." if world.sound else ""
    return f"You regress {world.outcome} on {listed(world.terms)}.{chosen}"


def reason(world: World, verdict: Verdict, term: str) -> str:
    """Why a row is, or is not, the term's total effect. It is a sentence without its capital."""
    if verdict.mediators:
        mediator = verdict.mediators[0]
        before = next(replace(world, outcome=mediator).paths(term))
        path = " → ".join([*before[:-1], *next(world.paths(mediator))])
        blocked = f"holding {mediator} fixed blocks the causal path {path}"
        return f"{blocked}, and {_open_path(world, verdict, term)}" if verdict.path else f"{blocked}."
    if verdict.path:
        return _open_path(world, verdict, term)
    if world.dag.on_causal_paths(term, world.outcome):
        return f"no non-causal path from {term} to {world.outcome} is open, and no causal one is blocked."
    return f"no path from {term} to {world.outcome} is open, and none is causal: the effect is 0."


def _open_path(world: World, verdict: Verdict, term: str) -> str:
    assert verdict.path
    causal = world.dag.on_causal_paths(term, world.outcome)
    return f"the path {verdict.path} is open: {why_open(verdict.path, world.hidden, causal)}."


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def with_controls(rng: Generator, world: World) -> World:
    """Unless it has its regression."""
    if world.controls:
        return world
    return replace(world, controls=some(rng, world.candidates, int(rng.integers(1, MOST_ROWS))))


def _verdict(world: World) -> Posed | None:
    term, outcome, verdict = world.term, world.outcome, world.verdict(world.controls)
    unblocked = list(world.paths(term, world.controls))
    if verdict.kind == "direct" and any(len(path) > 2 for path in unblocked):
        return None  # “direct” could mean the arrow, or all that is left
    limit, total = world.limits(world.terms)[term], world.total_effect(term)
    direct = world.arrows.get((term, outcome), 0)
    rivals = {"total": [], "direct": [total], "biased": [total, direct, world.carried_by(unblocked)]}
    if not all(apart(limit, effect, CLEARLY) for effect in rivals[verdict.kind]):
        return None
    question = Question(
        f"{LINEAR} {regressing(world)} What does the coefficient of {term} estimate?",
        Pick(list(VERDICTS.values()), VERDICTS[verdict.kind]),
        f"{_sentence(reason(world, verdict, term))} {UPSHOTS[verdict.kind]} In the world that made your data, "
        f"{term}'s total effect is {number(total, 2)} and its direct effect {number(direct, 2)}. With endless data "
        f"its coefficient would be {number(limit, 2)}. Stars and standard errors cannot tell you that. The graph can.",
        lambda: figures.side_by_side(
            figures.graph(world, roles(world)), figures.regressions(world, [world.fit(world.terms)])
        ),
    )
    return question, [verdict.kind]


def _with_rows(rng: Generator, world: World) -> World:
    return world if world.controls else replace(world, controls=some(rng, world.candidates, MOST_ROWS - 1))


def _coverage(world: World) -> Posed | None:
    verdicts = {term: world.verdict(world.terms, term) for term in world.terms if term != world.sound}
    right, limits = frozenset(t for t, v in verdicts.items() if v.kind == "total"), world.limits(world.terms)
    if not all(apart(limits[term], world.total_effect(term), 0.01) for term in verdicts if term not in right):
        return None
    reasons = {
        term: f"For {term} coverage {'holds' if term in right else 'fails'}, as {reason(world, verdict, term)}"
        for term, verdict in verdicts.items()
    }

    def slips() -> dict[frozenset[str], str]:
        wrong = (frozenset(ticked) for ticked in subsets(list(verdicts)) if frozenset(ticked) != right)
        first = {ticked: min(ticked ^ right) for ticked in wrong}
        return {
            ticked: f"{term} {'needs a' if term in right else 'needs no'} tick. {reasons[term]}"
            for ticked, term in first.items()
        }

    question = Question(
        f"{LINEAR} {regressing(world)} Imagine many datasets of a million rows each. For which "
        f"{'controls' if world.sound else 'terms'} will the 95% interval contain that variable's own total effect "
        "about 95% of the time? There may be none. Assume that no paths cancel exactly.",
        Ticks(list(verdicts), [right], slips),
        "Intervals shrink around whatever the coefficient estimates, so coverage holds where that is the total "
        f"effect, and elsewhere falls towards 0. {' '.join(reasons.values())}",
        lambda: figures.side_by_side(figures.graph(world, dict.fromkeys(world.terms, "adjusted"))),
    )
    return question, [right, tuple(term in right for term in verdicts)]


def _adjustment_set(world: World) -> Posed | None:
    term, options = world.term, world.candidates
    harmful = reachable(world.dag.children, world.dag.on_causal_paths(term, world.outcome))
    harmless = [name for name in options if name not in harmful]
    valid = [chosen for chosen in subsets(harmless) if world.verdict(chosen).kind == "total"]
    if not 0 < len(valid) <= 2 ** len(options) / 2:
        return None

    def why(chosen: Sequence[str]) -> str:
        return reason(world, world.verdict(chosen), term)

    def slips() -> dict[frozenset[str], str]:
        return {frozenset(chosen): _sentence(why(chosen)) for chosen in subsets(options) if chosen not in valid}

    least = valid[0]
    start = f"Adjusting for {listed(least)} is enough: then" if least else "The empty set will do:"
    parts = [f"{start} {why(least)}"]
    parts += [f"Without {name}, {why([other for other in least if other != name])}" for name in least]
    parts += [
        f"With {name} added, {why([*least, name])}" for name in options if tuple(sorted({*least, name})) not in valid
    ]
    if others := [f"{{{', '.join(chosen)}}}" for chosen in valid[1:]]:
        parts.append(f"Also valid: {shortlist(others)}.")
    question = Question(
        f"You want the total effect of {term} on {world.outcome}. Besides those two, only {listed(options)} "
        f"{'was' if len(options) == 1 else 'were'} measured. Choose a set to adjust for. Any valid set is right, "
        "and it may be empty.",
        Ticks(options, list(map(frozenset, valid)), slips),
        " ".join(parts),
        lambda: figures.side_by_side(figures.graph(world, {term: "exposure"})),
    )
    ticks = [tuple(name in chosen for name in options) for chosen in valid]
    return question, [*valid, *(own if len(set(own)) > 1 else own[0] for own in ticks)]


VERDICT = Ask("What does this row estimate?", _verdict, with_controls)
COVERAGE = Ask("Predict the coverage", _coverage, _with_rows)
ADJUSTMENT_SET = Ask("Choose an adjustment set", _adjustment_set)
