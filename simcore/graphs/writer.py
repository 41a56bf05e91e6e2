"""Write a Diagram as text that dagitty opens, and that `read_graph` reads back as the same Diagram."""

import re
from collections import defaultdict

import numpy as np

from simcore.graphs.attributes import FORMAT, VERSION
from simcore.graphs.diagram import Comment, Diagram, Subject
from simcore.graphs.syntax import KEYWORDS


def write_graph(diagram: Diagram, versioned: bool = False) -> str:
    """`versioned` adds the format's version, for a file that will be kept.

    Each arrow has a line of its own, since dagitty gives a group's attributes to its last arrow only. dagitty has no
    comments either, so they are written as attributes.
    """
    comments: defaultdict[Subject, list[Comment]] = defaultdict(list)
    for comment in diagram.comments:
        comments[comment.subject].append(comment)

    def statement(subject: Subject, text: str, attributes: list[str]) -> list[str]:
        own = comments.pop(subject, [])
        attributes = attributes + _comments([comment for comment in own if comment.beside])
        above = _comments([comment for comment in own if not comment.beside])
        return [*above, f"{text} [{','.join(attributes)}]" if attributes else text]

    version = VERSION if diagram.comments else 1  # without comments, the first format's readers can open it
    lines = ["dag {"]  # dagitty would take a name here for a variable
    lines += _attributes(**{FORMAT: str(version) if versioned else None})
    lines += _comments(comments.pop(None, []))
    lines += _attributes(name=diagram.name, bb=diagram.bb, label=diagram.label)
    for v in diagram.variables:
        flags = [flag for flag in (v.role, "binary" if v.binary else "") if flag]
        lines += statement(v.name, _name(v.name), flags + _attributes(eps=v.eps, label=v.label, pos=v.pos))
    for link in diagram.links:
        arrow = f"{_name(link.source)} {'<->' if link.both else '->'} {_name(link.target)}"
        lines += statement(link.key, arrow, _attributes(beta=link.beta, label=link.label, pos=link.pos))
    for others in comments.values():  # those that came last, or whose subject has been removed
        lines += _comments(others)
    return "\n".join([*lines, "}\n"])


def _comments(comments: list[Comment]) -> list[str]:
    return [f"comment={_quoted(comment.text)}" for comment in comments]


def _quoted(text: str) -> str:
    """dagitty keeps every backslash but one before a quotation mark, so we double only those that we must."""
    escaped = re.sub(r'"|\\(?=["\\])', r"\\\g<0>", text)
    return f'"{escaped} "' if text.endswith("\\") else f'"{escaped}"'


def _name(name: str) -> str:
    plain = re.fullmatch(r"[A-Za-z0-9_.]+", name) and name.lower() not in KEYWORDS
    return name if plain else _quoted(name)


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _attributes(**values: str | float | tuple[float, ...] | None) -> list[str]:
    texts = []
    for key, value in values.items():
        if isinstance(value, tuple):
            # dagitty misreads a position that has an exponent, even in quotes.
            value = ",".join(np.format_float_positional(float(number), trim="-") for number in value)
        elif isinstance(value, float) and "e" in _number(value):
            value = _number(value)  # unquoted, dagitty would cut it at the exponent's sign
        if value is not None:
            texts.append(f"{key}={_quoted(value) if isinstance(value, str) else _number(value)}")
    return texts
