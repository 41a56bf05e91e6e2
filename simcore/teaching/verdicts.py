"""A row's verdict in plain words. All of it is plain text, for the caller to escape."""

import math
from collections import Counter
from collections.abc import Collection

from simcore.graphs.diagram import Diagram
from simcore.graphs.paths import Edge, Path
from simcore.graphs.verdicts import MOST_SETS, reachable
from simcore.studies.own_graph import OwnGraph, Row
from simcore.teaching.wording import listed, number, shortlist

TITLES = {"total": "its total effect", "direct": "only its direct effect", "biased": "biased"}
BRIEF = {"total": "total effect", "direct": "direct only", "biased": "biased", "missed": "poor fit"}
ROUGHLY = 0.1  # a coefficient within this share of an effect is roughly that effect


def kind(row: Row) -> str:
    """The graph's verdict, or "missed" where the graph identifies an effect and the straight line is far from it."""
    if not row.verdict.path and abs(row.limit - row.direct_effect) > ROUGHLY * abs(row.direct_effect):
        return "missed"
    return row.verdict.kind


def brief(row: Row) -> str:
    return "direct, poor fit" if (kind(row), row.verdict.kind) == ("missed", "direct") else BRIEF[kind(row)]


def title(row: Row) -> str:
    if kind(row) == "missed":
        missed = "biased by the straight-line fit"
        return missed if row.verdict.kind == "total" else f"at best its direct effect, and {missed}"
    text = TITLES[row.verdict.kind]
    return text if row.verdict.path or row.limit == row.direct_effect else text.replace("its", "roughly its")


def lit(term: str, study: OwnGraph) -> tuple[list[Edge], list[Edge]]:
    """The arrows of a term's effect, and those of the path that biases it."""
    outcome = study.regression.outcome
    causal, path = study.dag.on_causal_paths(term, outcome), study.dag.verdict(term, outcome, study.panels).path
    effect = [(a, b) for a, b in study.dag.edges if b in causal and (a == term or a in causal)]
    return effect, path.edges if path else []


def why_open(path: Path, hidden: Collection[str], causal: Collection[str] = ()) -> str:
    """Why association flows along a path: one clause for each kind of node on it.

    Nodes on the term's `causal` paths are not blamed, since adjusting for them would do harm.
    """
    blameless = {*path.colliders, path.nodes[-1], *causal}
    between = [name for name in dict.fromkeys(path.nodes[1:-1]) if name not in blameless]
    unseen = [name for name in between if name in hidden]
    clauses = [
        f"{listed(names)} {'is' if len(names) == 1 else 'are'} {state}"
        for names, state in ((unseen, "hidden"), ([n for n in between if n not in hidden], "not in the regression"))
        if names
    ]
    turns = {b for a, b, c in zip(path.nodes, path.nodes[1:], path.nodes[2:], strict=False) if a == c}
    for name in dict.fromkeys(path.colliders):
        if name in turns:
            clauses.append(
                f"adjusting for {name} partly holds its cause {path.nodes[path.nodes.index(name) - 1]} fixed"
            )
        else:
            clauses.append(f"adjusting for {name}, where two arrowheads meet, opens it")
    return ", and ".join(clauses) if clauses else "the outcome is itself a cause of this term"


def meaning(row: Row, study: OwnGraph) -> str:
    verdict, outcome = row.verdict, study.regression.outcome
    if verdict.path:
        reason = why_open(verdict.path, study.diagram.model.hidden, study.dag.on_causal_paths(row.term, outcome))
        parts = [f"The path {verdict.path} is open: {reason}.", *_accidents(row)]
    elif verdict.kind == "total":
        parts = [f"Every non-causal path to {outcome} is blocked, and no causal one is disturbed."]
    else:
        one = len(verdict.mediators) == 1
        parts = [
            f"{listed(verdict.mediators)} {'is a mediator' if one else 'are mediators'} of its effect, and the "
            f"regression holds {'it' if one else 'them'} fixed. Any effect that passes through is left out."
        ]
    if not verdict.path and row.limit != row.direct_effect:
        gap = f"is {number(abs(row.limit - row.direct_effect))} off its {verdict.kind} effect"
        if row.limit * row.direct_effect < 0:
            gap = f"has the wrong sign for its {verdict.kind} effect"
        parts.append(f"Binary variables bend the relations, so a straight line's coefficient {gap}.")
    if "direct" in (verdict.kind, study.against) and (unheld := unheld_mediators(row.term, study)):
        parts.append(
            f"“Direct” means with the other terms fixed, so it includes the paths through {shortlist(unheld)}."
        )
    return " ".join(parts)


def _accidents(row: Row) -> list[str]:
    """Where a biased row equals an effect all the same."""
    effects = {"total": row.total_effect, "direct": row.direct_effect}
    equal = [name for name, effect in effects.items() if math.isclose(row.limit, effect, abs_tol=1e-12)]
    if not equal:
        return []
    others = "".join(f", though not its {name} effect" for name in effects if name not in equal)
    return [f"With these very coefficients it happens to equal its {listed(equal)} effect{others}."]


def unheld_mediators(term: str, study: OwnGraph) -> list[str]:
    terms, outcome = study.regression.terms, study.regression.outcome
    after, before = reachable(study.dag.children, [term], terms), reachable(study.dag.parents, [outcome], terms)
    return sorted((after & before) - {term, outcome})


def figures(row: Row, study: OwnGraph) -> dict[str, str]:
    """Beside the picture, “direct” would be read as the arrow alone, so it is used only where the two agree."""
    about = "≈ " if row.approximate else ""
    direct = "Other terms fixed" if unheld_mediators(row.term, study) else "Direct effect"
    values = {"Coefficient's limit": row.limit, "Total effect": row.total_effect, direct: row.direct_effect}
    return {name: about + number(value) for name, value in values.items()}


def remedy(row: Row, study: OwnGraph) -> str:
    """What to change in the regression so that the graph identifies the term's total effect. Its sets follow."""
    parts = []
    if row.mediates:
        exposure = study.regression.terms[0]
        parts.append(
            f"This is a mediator: adjusting for it can shrink {exposure}'s coefficient, enlarge it or flip it."
        )
    if study.against == "direct" and (needed := additions_for_direct_effect(row, study)):
        parts.append(f"For its direct effect, adjust for {listed(needed)} too.")
    if not row.minimal_sets:
        parts.append("No adjustment gives its total effect. Another design, such as an instrument, still might.")
        return " ".join(parts)
    if row.verdict.kind != "total":
        add, remove = repair(row, study)
        if add and remove:
            change = f"Add {listed(add)}, and remove {listed(remove)},"
        else:
            change = f"Add {listed(add)}" if add else f"Remove {listed(remove)}"
        parts.append(f"{change} to identify its total effect.")
    if row.minimal_sets != [[]]:
        count = f"over {MOST_SETS}" if row.more_sets else len(row.minimal_sets)
        parts.append("Its minimal adjustment set:" if count == 1 else f"It has {count} minimal adjustment sets:")
    return " ".join(parts)


def repair(row: Row, study: OwnGraph) -> tuple[list[str], list[str]]:
    """The variables to add and the terms to remove: the nearest minimal set, keeping terms that do no harm."""
    others = [term for term in study.regression.terms if term != row.term]
    nearest = min(row.minimal_sets, key=lambda names: len(set(names) - set(others)))
    kept = list(nearest)
    for term in others:
        if term not in kept and study.dag.verdict(row.term, study.regression.outcome, [*kept, term]).kind == "total":
            kept.append(term)
    return [name for name in nearest if name not in others], [term for term in others if term not in kept]


def additions_for_direct_effect(row: Row, study: OwnGraph) -> list[str]:
    """What would close a row's open paths with its mediators still held fixed. Empty if nothing would."""
    dag, terms, outcome = study.dag, study.regression.terms, study.regression.outcome
    if not (row.verdict.path and row.verdict.mediators):
        return []
    causes = reachable(dag.parents, [*terms, outcome]) - reachable(dag.children, [row.term]) - {*terms, outcome}
    added = [v.name for v in study.diagram.variables if v.name in causes and v.role != "latent"]
    if dag.verdict(row.term, outcome, [*terms, *added]).path:
        return []
    for name in list(added):
        fewer = [other for other in added if other != name]
        if not dag.verdict(row.term, outcome, [*terms, *fewer]).path:
            added = fewer
    return added


def decline(row: Row, study: OwnGraph) -> str:
    if math.isnan(row.half_coverage_n):
        return f"Against its {study.against} effect, coverage does not fall below half as n grows."
    if row.half_coverage_n <= len(study.regression.terms) + 2:
        return f"Against its {study.against} effect, coverage is below half at any n."
    return (
        f"Against its {study.against} effect, coverage falls below half at about n = "
        f"{float(f'{row.half_coverage_n:.2g}'):,.0f}."
    )


def reading_notes(diagram: Diagram) -> list[str]:
    """Where the graph may not be the one that its author meant."""
    notes = list(diagram.notes)
    linked = {name for link in diagram.links for name in link.key[:2]}
    if alone := [v.name for v in diagram.variables if v.name not in linked]:
        notes.append(f"No arrow touches {shortlist(alone)}.")
    spellings = Counter(v.name.casefold() for v in diagram.variables)
    if twins := [v.name for v in diagram.variables if spellings[v.name.casefold()] > 1]:
        notes.append(f"Letter case counts: {shortlist(twins)} are different variables.")
    return notes


def method_notes(study: OwnGraph) -> list[str]:
    """Where the numbers come from."""
    notes = []
    for row in study.rows:
        if kind(row) == "missed":
            notes.append(
                f"The graph identifies {row.term}'s {row.verdict.kind} effect, {number(row.direct_effect)}, but a "
                f"straight line misses it: the coefficient settles at {number(row.limit)}."
            )
    pairs = zip(study.diagram.links, study.diagram.coefficients, strict=True)
    if chosen := [f"{link} = {beta:g}" for link, beta in pairs if link.beta is None]:
        notes.append(f"Coefficients made up, as the graph gives no beta: {'; '.join(chosen)}.")
    if study.regression.model.binary_nodes:
        notes.append(
            "A binary variable's coefficients are on its log-odds. An effect that passes through one is an average "
            "slope, and expected coverage is approximate."
        )
    if study.regression.route == "rows":
        notes.append(
            "With several binary variables, limits and effects are numerical approximations, and every row is drawn."
        )
    if any(row.more_sets for row in study.rows):
        notes.append(f"Lists of minimal sets stop at {MOST_SETS}.")
    return notes


def graph_notes(study: OwnGraph) -> list[str]:
    """What a reader should know about how the graph was understood."""
    return [*reading_notes(study.diagram), *method_notes(study)]
