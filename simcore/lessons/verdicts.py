"""A row's verdict in plain words. All of it is plain text, for the caller to escape."""

import math
from collections import Counter

from simcore.graphs.model import StructuralModel
from simcore.graphs.paths import Path
from simcore.graphs.verdicts import MOST_SETS
from simcore.lessons.wording import listed, number
from simcore.studies.own_graph import OwnGraph, Row

TITLES = {"total": "its total effect", "direct": "only its direct effect", "biased": "biased"}


def why_open(path: Path, model: StructuralModel) -> str:
    """Why association flows along a path: one clause for each kind of node on it."""
    between = [name for name in dict.fromkeys(path.nodes[1:-1]) if name not in (*path.colliders, path.nodes[-1])]
    hidden = [name for name in between if model.node(name).hidden]
    clauses = [
        f"{listed(names)} {'is' if len(names) == 1 else 'are'} {state}"
        for names, state in ((hidden, "hidden"), ([n for n in between if n not in hidden], "not in the regression"))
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
        text = f"The path {verdict.path} is open: {why_open(verdict.path, study.diagram.model)}."
        if math.isclose(row.limit, row.direct_effect, abs_tol=1e-12):
            text += " With these very coefficients the bias happens to be zero."
        return text
    if verdict.kind == "total":
        text = f"Every non-causal path to {outcome} is blocked, and no causal one is disturbed."
    else:
        one = len(verdict.mediators) == 1
        text = (
            f"{listed(verdict.mediators)} {'is a mediator' if one else 'are mediators'} of its effect, and the "
            f"regression holds {'it' if one else 'them'} fixed. The part of the effect that passes through is missing."
        )
    return (
        text + " With binary variables, a straight-line regression may only approximate that effect." * row.approximate
    )


def figures(row: Row) -> dict[str, str]:
    about = "≈ " * row.approximate
    values = {"Coefficient's limit": row.limit, "Total effect": row.total_effect, "Direct effect": row.direct_effect}
    return {name: about + number(value) for name, value in values.items()}


def remedy(row: Row, exposure: str) -> str:
    """What adjustment would give the term's total effect."""
    text = f"This is a mediator: adjusting for it removes part or all of {exposure}'s effect. " * row.mediates
    if not row.minimal_sets:
        return f"{text}No set of observed variables gives its total effect."
    if row.minimal_sets == [[]]:
        return f"{text}For its total effect, nothing needs adjusting for."
    count = f"more than {MOST_SETS}" if row.more_sets else len(row.minimal_sets)
    return f"{text}For its total effect, adjust for {'this set' if count == 1 else f'any one of {count} minimal sets'}:"


def decline(row: Row, study: OwnGraph) -> str:
    if math.isnan(row.half_coverage_n):
        return f"Against its {study.against} effect, coverage does not fall below half as n grows."
    if row.half_coverage_n <= len(study.regression.terms) + 2:
        return f"Against its {study.against} effect, coverage is below half at any n."
    return (
        f"Against its {study.against} effect, coverage falls below half at about n = "
        f"{float(f'{row.half_coverage_n:.2g}'):,.0f}."
    )


def graph_notes(study: OwnGraph) -> list[str]:
    """What a reader should know about how the graph was understood."""
    diagram, notes = study.diagram, []
    linked = {name for link in diagram.links for name in link.key[:2]}
    if alone := [v.name for v in diagram.variables if v.name not in linked]:
        notes.append(f"No arrow touches {listed(alone)}.")
    spellings = Counter(v.name.casefold() for v in diagram.variables)
    if twins := [v.name for v in diagram.variables if spellings[v.name.casefold()] > 1]:
        notes.append(f"Letter case counts: {listed(twins)} are different variables.")
    if chosen := [
        f"{link} = {beta:g}"
        for link, beta in zip(diagram.links, diagram.coefficients, strict=True)
        if link.beta is None
    ]:
        notes.append(f"Coefficients filled in, as the graph gives no beta: {'; '.join(chosen)}.")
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
