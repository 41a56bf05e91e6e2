"""A study in base R: its process and its fits spelled out, for a reader to check and to change."""

import json
import re
from collections.abc import Sequence
from functools import cache

import jinja2

from simcore.graphs.model import Arrow, Node
from simcore.render.html import asset
from simcore.sampling.worlds import even_worlds
from simcore.studies.own_graph import OwnGraph
from simcore.studies.regression import Regression
from simcore.studies.study import Study

MOST_REPLICATES, MOST_ROWS = 1000, 20_000_000  # so that R takes about a minute at most
RESERVED = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA n"


def filled(path: str, study: Study, **parts: object) -> str:
    """Around the `draw` and `analyse` of the template at this path, for a study of one size."""
    (n,) = study.n
    replicates = min(study.replicates, MOST_REPLICATES, MOST_ROWS // n)
    body = _template(path).render(study=study, plus=_plus, **parts)
    frame = {"n": n, "replicates": replicates, "seed": study.seed % 2**31, "study": study}
    return _template("teaching/study.R").render(frame, body=body)


@cache
def _template(path: str) -> jinja2.Template:
    return jinja2.Template(asset(path), trim_blocks=True, keep_trailing_newline=True)


def _plus(coefficient: float, term: str) -> str:
    return f" {'-' if coefficient < 0 else '+'} {abs(coefficient):.12g} * {term}"


def _in_r(names: Sequence[str]) -> dict[str, str]:
    """A plain and distinct R name for each. Those that are plain already keep theirs."""
    found = {name: name for name in names if re.fullmatch(r"(?!NA_)[A-Za-z]\w*", name, re.ASCII)}
    found = {name: name for name in found if name not in RESERVED.split()}
    for name in (name for name in names if name not in found):
        stem = re.sub(r"^(?![A-Za-z])|^(?=NA_)", "v", "_".join(re.findall("[A-Za-z0-9]+", name))[:30])
        while stem in (*found.values(), *RESERVED.split()):
            stem += "."
        found[name] = stem
    return found


def _equation(node: Node, arrows: Sequence[Arrow], names: dict[str, str]) -> str:
    text = f" + {node.intercept:.12g}" if node.intercept else ""
    for arrow in arrows:
        cause, drawn = names[arrow.source], f"rnorm(1, {arrow.coefficient:.12g}, {arrow.spread:.12g})"
        text += f" + {drawn} * {cause}" if arrow.spread else _plus(arrow.coefficient, cause)
    if node.noise_sd or not node.binary:
        text += f" + rnorm(n, sd = {node.noise_sd:.12g})"
    text = re.sub(r"^ \+ |^ (-) ", r"\1", text) or "0"
    text = f"rbinom(n, 1, plogis({text}))" if node.binary else text
    renamed = json.dumps(node.name, ensure_ascii=not node.name.isprintable()) if names[node.name] != node.name else ""
    remark = ", ".join(filter(None, [renamed, "hidden" if node.hidden else ""]))
    return f"{names[node.name]} <- {text}{f'  # {remark}' if remark else ''}"


def of_regression(regression: Regression, study: Study) -> str:
    model, names = regression.model, _in_r(regression.model.names)
    truths = regression.truth(even_worlds(model)).mean(axis=1)
    return filled(
        "teaching/regression.R",
        study,
        equations=[_equation(v, [a for a in model.arrows if a.target == v.name], names) for v in model.order],
        random=bool(model.random_arrows),
        outcome=names[regression.outcome],
        terms=[names[term] for term in regression.terms],
        target=regression.target,
        truths=", ".join(f'"{names[term]}" = {x:.6g}' for term, x in zip(regression.terms, truths, strict=True)),
    )


def of_graph(study: OwnGraph) -> str:
    return of_regression(study.regression, study)
