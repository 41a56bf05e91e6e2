"""What a question about a world shows. None of it depends on the answer."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from simcore.graphs.diagram import Diagram, Link, Role, Variable
from simcore.graphs.layout import picture_size
from simcore.render.graph import graph_svg
from simcore.render.html import macros
from simcore.teaching import markup
from simcore.teaching.homework.world import ROWS, Coefficient, World
from simcore.teaching.wording import listed, number

_TEMPLATE = macros("teaching/homework/figures.html")
STARS = ", ".join(f"{mark} p < {bound}" for bound, mark in reversed(markup.STARS.items()))


def side_by_side(*parts: Markup) -> Markup:
    """On a narrow screen, one above the other."""
    return _TEMPLATE.side_by_side(parts)


def graph(world: World, roles: Mapping[str, Role], coefficients: bool = False) -> Markup:
    """The picture, and the same in words."""
    pairs = {name: sorted(world.dag.children[name]) for name in world.hidden if name not in world.places}
    roles = {**roles, **dict.fromkeys(world.hidden, "latent"), world.outcome: "outcome"}
    links = [Link(source, target, beta=1) for source, target in world.arrows if source not in pairs]
    links += [Link(first, second, both=True, beta=1) for first, second in pairs.values()]
    diagram = Diagram(tuple(Variable(n, roles.get(n, ""), pos=place) for n, place in world.places.items()), (*links,))
    picture = graph_svg(diagram, "Your causal graph. Its arrows are listed next.", size=picture_size(diagram, 300))
    arrows = [
        f"{source} → {target}" + (f": {number(value, 1)}" if coefficients else "")
        for (source, target), value in sorted(world.arrows.items())
    ]
    legend = [f"{first} ↔ {second} stands for a hidden cause, {name}." for name, (first, second) in pairs.items()]
    if dashed := [name for name in world.hidden if name in world.places]:
        legend.append(f"Hidden (dashed): {listed(dashed)}.")
    if squares := sorted(name for name, role in roles.items() if role == "adjusted"):
        asked = [name for name, role in roles.items() if role == "exposure"]
        legend.append(
            f"In the regression: {''.join(f'{name} (blue), with ' for name in asked)}{listed(squares)} (square)."
        )
    return _TEMPLATE.graph(picture, "Coefficients" if coefficients else "Arrows", arrows, " ".join(legend))


def printed(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")


def _starred(row: Coefficient) -> str:
    return printed(row.estimate) + markup.stars(row.p_value)


def regressions(world: World, fits: Sequence[Mapping[str, Coefficient]]) -> Markup:
    """As a paper prints them, with the first term of the first on top."""
    terms = list(dict.fromkeys([*fits[0]][:1] + sorted(name for fit in fits for name in fit)))

    def cell(row: Coefficient | None) -> Markup | str:
        return _TEMPLATE.cell(_starred(row), printed(row.se)) if row else ""

    columns = {f"Model {i}": [cell(fit.get(term)) for term in terms] for i, fit in enumerate(fits, 1)}
    if len(fits) == 1:
        rows = [fits[0][term] for term in terms]
        columns = {"Coefficient": list(map(_starred, rows)), "(SE)": [f"({printed(row.se)})" for row in rows]}
    note = f"Standard errors in brackets; n = {ROWS:,}. {STARS}"
    return markup.table({"Variable": terms, **columns}, f"Least-squares regression of {world.outcome}", "paper", note)
