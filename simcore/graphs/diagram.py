"""A graph as its author drew it: roles, optional coefficients and positions. It becomes a model to be simulated."""

import hashlib
import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

from simcore.core.inputs import InputError, quote
from simcore.graphs.model import Arrow, Node, StructuralModel
from simcore.graphs.paths import Edge

Role = Literal["exposure", "outcome", "adjusted", "latent", ""]
LinkKey = tuple[str, str, bool]
Subject = str | LinkKey | None  # a variable's name, a link's key, or None for the whole graph
MOST_VARIABLES, MOST_LINKS, MOST_HIDDEN_CAUSES, LONGEST_NAME = 150, 5000, 200, 100


@dataclass(frozen=True)
class Variable:
    name: str
    role: Role = ""
    binary: bool = False
    eps: float | None = None  # the variance of its noise
    pos: tuple[float, ...] | None = None
    label: str | None = None


@dataclass(frozen=True)
class Link:
    """An arrow, or with `both` a hidden common cause of its two ends."""

    source: str
    target: str
    both: bool = False
    beta: float | None = None
    pos: tuple[float, ...] | None = None
    label: str | None = None

    @property
    def key(self) -> LinkKey:
        return (
            (self.target, self.source, True)
            if self.both and self.target < self.source
            else (self.source, self.target, self.both)
        )

    def __str__(self) -> str:
        return f"{self.source} {'↔' if self.both else '→'} {self.target}"


@dataclass(frozen=True)
class Comment:
    """One line of the author's remarks. It stands above its subject, or else `beside` it."""

    text: str
    subject: Subject = None
    beside: bool = False


@dataclass(frozen=True)
class Diagram:
    variables: tuple[Variable, ...]
    links: tuple[Link, ...]
    bb: tuple[float, ...] | None = None  # the picture's frame: left, top, right, bottom
    label: str | None = None
    name: str | None = None
    notes: tuple[str, ...] = field(default=(), compare=False, repr=False)  # what the reader passed over in the text
    comments: tuple[Comment, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        for count, most, things in (
            (len(self.variables), MOST_VARIABLES, "variables"),
            (len(self.links), MOST_LINKS, "arrows"),
            (sum(link.both for link in self.links), MOST_HIDDEN_CAUSES, "two-headed arrows"),
        ):
            if count > most:
                raise InputError(f"The graph has more than {most:,} {things}, which is the limit.")
        _ = self.model  # refuses a cycle

    @classmethod
    def of(cls, model: StructuralModel, roles: dict[str, Role], layout: dict[str, tuple[int, int]]) -> Self:
        """A model's picture. A coefficient that is drawn at random is left open."""
        variables = [
            Variable(
                node.name,
                "latent" if node.hidden else roles.get(node.name, ""),
                node.binary,
                round(node.noise_sd**2, 12),
                layout[node.name],
            )
            for node in model.nodes
        ]
        links = [Link(a.source, a.target, beta=None if a.spread else a.coefficient) for a in model.arrows]
        return cls(tuple(variables), tuple(links))

    def having(self, role: Role) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables if variable.role == role)

    def the(self, role: Role) -> str:
        if len(found := self.having(role)) > 1:
            raise InputError(f"The graph needs exactly one {role}, and has several: {quote(', '.join(found))}.")
        if not found:
            example = f"{'X' if role == 'exposure' else 'Y'} [{role}]"
            raise InputError(f"The graph needs exactly one {role}, and has none. Mark one, as in {example}.")
        return found[0]

    @property
    def open_role(self) -> Role:
        """The first of exposure and outcome that is not yet exactly one variable's, if any."""
        roles: tuple[Role, ...] = ("exposure", "outcome")
        return next((role for role in roles if len(self.having(role)) != 1), "")

    @property
    def terms(self) -> tuple[str, ...]:
        return (self.the("exposure"), *self.having("adjusted"))

    @cached_property
    def coefficients(self) -> tuple[float, ...]:
        """Each link's `beta`, or else a value that follows from its two names.

        That lies between 0.4 and 0.9, and is scaled by 1.5/k where k ≥ 2 arrows meet, so that variances stay modest in
        a dense graph. The values are irregular, so paths do not cancel by accident.
        """
        meeting = Counter(link.target for link in self.links if not link.both)

        def default(link: Link) -> float:
            share = int.from_bytes(hashlib.sha256("\0".join(map(str, link.key)).encode()).digest()[:4]) / 2**32
            return float(f"{(0.4 + 0.5 * share) * (1 if link.both else min(1, 1.5 / meeting[link.target])):.4g}")

        return tuple(default(link) if link.beta is None else link.beta for link in self.links)

    @cached_property
    def hidden_causes(self) -> dict[Link, str]:
        """The model's node for each two-headed arrow. No variable's name can hold their thin spaces."""
        return {
            link: f"(hidden cause of\u2009{link.source}\u2009and\u2009{link.target})"
            for link in self.links
            if link.both
        }

    @cached_property
    def model(self) -> StructuralModel:
        """A two-headed arrow adds a hidden N(0, 1) cause, through which its ends covary by its coefficient."""
        nodes = [
            Node(v.name, 0, math.sqrt(float(not v.binary) if v.eps is None else v.eps), v.binary, v.role == "latent")
            for v in self.variables
        ]
        arrows = []
        for link, beta in zip(self.links, self.coefficients, strict=True):
            if link.both:
                cause, root = self.hidden_causes[link], math.sqrt(abs(beta))
                nodes.append(Node(cause, hidden=True))
                arrows += [Arrow(cause, link.source, root), Arrow(cause, link.target, math.copysign(root, beta))]
            else:
                arrows.append(Arrow(link.source, link.target, beta))
        return StructuralModel(tuple(nodes), tuple(arrows))

    def edges_of(self, link: Link) -> list[Edge]:
        """The model's arrows that a link stands for."""
        if link.both:
            return [(self.hidden_causes[link], link.source), (self.hidden_causes[link], link.target)]
        return [(link.source, link.target)]
