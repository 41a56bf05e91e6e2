"""Exercises about an author's own graph."""

from dataclasses import replace
from typing import NamedTuple

from numpy.random import Generator

from simcore.core.inputs import Choice, InputError, quote
from simcore.graphs.diagram import Diagram
from simcore.teaching.homework import arrow_questions as arrows
from simcore.teaching.homework import number_questions as numbers
from simcore.teaching.homework.dealing import Ask, dealt, suitable
from simcore.teaching.homework.question import Exercise
from simcore.teaching.homework.versions import varied, world_of
from simcore.teaching.homework.world import World


class Offer(NamedTuple):
    ask: Ask
    varies_arrows: bool
    needs: str


_TRACEABLE = f"at most {numbers.MOST_PATHS} causal paths to the outcome, of at most {numbers.LONGEST_PATH} arrows each"
_OFFERS = {
    "verdict": Offer(arrows.VERDICT, True, "a row with a clear verdict"),
    "coverage": Offer(arrows.COVERAGE, True, "rows with clear verdicts"),
    "adjustment set": Offer(
        arrows.ADJUSTMENT_SET, True, "other measured variables, of which some sets are valid and some not"
    ),
    "total effect": Offer(numbers.TOTAL_EFFECT, False, f"a variable with at least one and {_TRACEABLE}"),
    "limit": Offer(
        numbers.LIMIT,
        False,
        f"a row that does not settle on 0 and can be worked out by hand, with {_TRACEABLE}, at most one common "
        "cause left out, and no path opened by a collider",
    ),
    "estimate": Offer(
        numbers.ESTIMATE,
        False,
        f"one regression that gives the total effect, with at most {numbers.MOST_CONTROLS} controls, and another "
        "that does not",
    ),
}
ASKS = tuple(_OFFERS)
OWN_ARROWS = "This is your own version of the lesson's graph, so go by the arrows here."
OWN_NUMBERS = "This is the lesson's graph, with made-up coefficients of your own."


def about_graph(
    diagram: Diagram, ask: str, term: str = "", title: str = "", note: str = "", as_adjusted: bool = False
) -> Exercise:
    """Without a `term`, each student's is drawn at random, and so are their controls unless `as_adjusted`.

    `note` is added to the explanation.
    """
    ask = Choice("the question", ASKS)(ask)
    offer, whole = _OFFERS[ask], world_of(diagram)
    terms = _terms(whole, term)

    def adjusted(rng: Generator, world: World) -> World:
        return replace(world, controls=tuple(name for name in diagram.terms if name in world.candidates))

    if as_adjusted and ask in ("verdict", "coverage", "limit"):
        offer = offer._replace(ask=replace(offer.ask, prepare=adjusted))

    def source(rng: Generator) -> World:
        world = replace(whole, term=terms[rng.integers(len(terms))])
        return varied(rng, world) if offer.varies_arrows else world

    always_right = None  # the kinds of answer that every world so far shares
    for _, kinds in suitable(offer.ask, source):
        always_right = set(kinds) if always_right is None else always_right.intersection(kinds)
        if not (offer.varies_arrows and always_right):
            return dealt(offer.ask, source, title, lead=OWN_ARROWS if offer.varies_arrows else OWN_NUMBERS, note=note)
    cause = "The same answer would be right for every student." if always_right else f"It needs {offer.needs}."
    remedy = " Name no variable, and each student's is drawn at random." if term and always_right else ""
    raise InputError(f"“{ask}” cannot be asked of {quote(term) if term else 'this graph'}. {cause}{remedy}")


def _terms(world: World, term: str) -> list[str]:
    if not world.candidates:
        raise InputError("A question needs a measured variable besides the outcome, and the graph has none.")
    if not term or term in world.candidates:
        return [term] if term else world.candidates
    if term not in world.places:
        raise InputError(f"The graph has no variable called {quote(term)}.")
    raise InputError(f"{quote(term)} is {'the outcome' if term == world.outcome else 'hidden'}, so it has no row.")
