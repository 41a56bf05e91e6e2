"""Write a Diagram as text that dagitty opens, and that `read_graph` reads back as the same Diagram."""

import re

from simcore.graphs.attributes import FORMAT, VERSION
from simcore.graphs.diagram import Diagram
from simcore.graphs.reader import DAGS, OTHER_GRAPHS


def write_graph(diagram: Diagram, versioned: bool = False) -> str:
    """`versioned` adds the format's version, for a file that will be kept."""
    lines = ["dag {"]  # dagitty would take a name here for a variable
    lines += _attributes(
        **{FORMAT: str(VERSION) if versioned else None}, name=diagram.name, bb=diagram.bb, label=diagram.label
    )
    for v in diagram.variables:
        flags = [v.role] * bool(v.role) + ["binary"] * v.binary
        lines.append(_name(v.name) + _bracket(flags + _attributes(eps=v.eps, label=v.label, pos=v.pos)))
    for link in diagram.links:
        attributes = _attributes(beta=link.beta, label=link.label, pos=link.pos)
        lines.append(f"{_name(link.source)} {'<->' if link.both else '->'} {_name(link.target)}{_bracket(attributes)}")
    return "\n".join([*lines, "}\n"])


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def _name(name: str) -> str:
    plain = re.fullmatch(r"[A-Za-z0-9_.]+", name) and name.lower() not in (
        *DAGS,
        *OTHER_GRAPHS,
        "strict",
        "node",
        "edge",
    )
    return name if plain else _quoted(name)


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _attributes(**values: str | float | tuple[float, ...] | None) -> list[str]:
    texts = []
    for key, value in values.items():
        if isinstance(value, tuple):
            value = ",".join(map(_number, value))
        elif isinstance(value, float) and "e" in _number(value):
            value = _number(value)  # unquoted, dagitty would cut it at the exponent's sign
        if value is not None:
            texts.append(f"{key}={_quoted(value) if isinstance(value, str) else _number(value)}")
    return texts


def _bracket(attributes: list[str]) -> str:
    return f" [{','.join(attributes)}]" if attributes else ""
