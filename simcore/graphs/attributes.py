"""What may stand in a graph's [brackets], and what each value means."""

import difflib
import re
import unicodedata
from collections.abc import Callable
from typing import Any, Literal

from simcore.graphs.diagram import LONGEST_NAME
from simcore.inputs import Flag, InputError, Real, Text, quote

FORMAT, VERSION = "nuisancelab", 1
Owner = Literal["a variable", "an arrow", "the graph"]
BETA = Real("beta", -1e6, 1e6)
ROLES = {
    **dict.fromkeys(["exposure", "source", "e"], "exposure"),
    **dict.fromkeys(["outcome", "target", "o"], "outcome"),
    **dict.fromkeys(["adjusted", "a"], "adjusted"),
    **dict.fromkeys(["latent", "unobserved", "l", "u"], "latent"),
}


def variable_name(text: object) -> str:
    if not (name := Text("A name", LONGEST_NAME)(unicodedata.normalize("NFC", str(text)))):
        raise InputError("A name cannot be empty.")
    return name


def _numbers(name: str, count: int) -> Callable[[str], tuple[float, ...]]:
    def read(text: str) -> tuple[float, ...]:
        if len(parts := re.split(r"\s*,\s*", text)) != count:
            raise InputError(
                f"{name} takes {count} numbers, with decimal points and commas between, not {quote(text)}."
            )
        return tuple(map(Real(name, -1e9, 1e9), parts))

    return read


def _version(text: str) -> None:
    if text != str(VERSION):
        raise InputError(f"this graph has format {quote(text)}, from a newer Nuisance Lab. This one reads {VERSION}.")


_SHARED: dict[str, Callable[[str], Any]] = {"pos": _numbers("pos", 2), "label": Text("label", 500)}
READERS: dict[Owner, dict[str, Callable[[str], Any]]] = {
    "a variable": {"eps": Real("eps", 1e-12, 1e12), **_SHARED},
    "an arrow": {"beta": BETA, **_SHARED},
    "the graph": {"bb": _numbers("bb", 4), "label": _SHARED["label"], "name": variable_name, FORMAT: _version},
}


def read_attribute(owner: Owner, typed: str, value: str | None) -> tuple[str, Any]:
    """The field of Variable, Link or Diagram that an attribute sets, and its value."""
    key, flags = typed.lower(), [*ROLES, "binary"]
    if key in ("selected", "s"):
        raise InputError(f"selection nodes ({quote(typed)}) are not supported.")
    if key in flags and owner == "a variable":
        if value and not Flag(typed)(value):
            raise InputError(f"to switch {quote(typed)} off, leave it out.")
        return ("binary", True) if key == "binary" else ("role", ROLES[key])
    if key in READERS[owner]:
        if value is None:
            raise InputError(f"{quote(typed)} needs a value, after an equals sign.")
        return key, READERS[owner][key](value)
    if key in flags or key == "eps":
        raise InputError(
            f"{quote(typed)} belongs to a variable, not to {owner}. Give it on a line of its own: X [{typed}]."
        )
    known = [*READERS[owner], *(["exposure", "outcome", "adjusted", "latent", "binary"] * (owner == "a variable"))]
    close = difflib.get_close_matches(key, known, 1)
    hint = (
        f"Did you mean {close[0]}?" if close else f"It can have: {', '.join(name for name in known if name != FORMAT)}."
    )
    raise InputError(f"{owner} has no attribute {quote(typed)}. {hint}")
