"""What may stand in a graph's [brackets], and what each value means."""

import difflib
import re
import unicodedata
from collections.abc import Callable
from typing import Any, Literal

from simcore.core.inputs import Flag, InputError, Real, Text, quote
from simcore.graphs.diagram import LONGEST_NAME

FORMAT, VERSION = "nuisancelab", 2
Owner = Literal["a variable", "an arrow", "the graph"]
BETA = Real("beta", -1e6, 1e6)
ROLES = {
    **dict.fromkeys(["exposure", "source", "e"], "exposure"),
    **dict.fromkeys(["outcome", "target", "o"], "outcome"),
    **dict.fromkeys(["adjusted", "a"], "adjusted"),
    **dict.fromkeys(["latent", "unobserved", "l", "u"], "latent"),
}
# Words that are not read, but were surely meant as one that is. To ignore them would change the answer.
MEANT_AS = {
    **dict.fromkeys(["treatment", "exposed", "intervention"], "exposure"),
    "response": "outcome",
    **dict.fromkeys(["control", "controlled", "conditioned", "covariate"], "adjusted"),
    **dict.fromkeys(["hidden", "unmeasured"], "latent"),
    **dict.fromkeys(["dichotomous", "logistic", "bernoulli"], "binary"),
    **dict.fromkeys(["b", "β", "coef", "coeff", "coefficient", "effect"], "beta"),
    **dict.fromkeys(["sd", "sigma", "var", "variance", "noise"], "eps"),
}
FLAG_WORDS = ("exposure", "outcome", "adjusted", "latent", "unobserved", "binary", "selected")
# Graphviz attributes with which `a -> b` is not drawn as an arrow from a to b.
NOT_AN_ARROW = {"dir": "back|both|none", "arrowhead": "none", "style": ".*invis.*"}


def variable_name(text: object) -> str:
    if not (name := Text("A name", LONGEST_NAME)(unicodedata.normalize("NFC", str(text)))):
        raise InputError("A name cannot be empty.")
    return name


def _numbers(name: str, count: int) -> Callable[[str], tuple[float, ...]]:
    def read(text: str) -> tuple[float, ...]:
        parts = re.split(r"\s*,\s*", text.removesuffix("!"))
        if len(parts) != count:
            raise InputError(
                f"{name} takes {count} numbers, with decimal points and commas between, not {quote(text)}."
            )
        return tuple(map(Real(name, -1e9, 1e9), parts))

    return read


def _version(text: str) -> None:
    if text not in map(str, range(1, VERSION + 1)):
        raise InputError(
            f"this graph has format {quote(text)}, from a newer Nuisance Lab. This one reads up to {VERSION}."
        )


_WORDS: dict[str, Callable[[str], Any]] = {"label": Text("label", 500), "comment": str}
READERS: dict[Owner, dict[str, Callable[[str], Any]]] = {
    "a variable": {"eps": Real("eps", 1e-12, 1e12), "pos": _numbers("pos", 2), **_WORDS},
    "an arrow": {"beta": BETA, "pos": _numbers("pos", 2), **_WORDS},
    "the graph": {"bb": _numbers("bb", 4), "name": variable_name, FORMAT: _version, **_WORDS},
}


def read_attribute(owner: Owner, typed: str, value: str | None) -> tuple[str, Any] | None:
    """The field of Variable, Link or Diagram that an attribute sets, and its value. None if it can be ignored."""
    key = typed.lower()
    if key in ("selected", "s"):
        raise InputError(f"selection nodes ({quote(typed)}) are not supported.")
    if key in (*ROLES, "binary", "observed") and owner == "a variable":
        on = not value or Flag(typed)(value)
        if key == "observed":
            return None if on else ("role", "latent")
        if not on:
            raise InputError(f"to switch {quote(typed)} off, leave it out.")
        return ("binary", True) if key == "binary" else ("role", ROLES[key])
    if key in READERS[owner]:
        if value is None:
            raise InputError(f"{quote(typed)} needs a value, after an equals sign.")
        is_spline = (owner, key) == ("an arrow", "pos") and re.search(r"\d\s+-?\d", value)
        return None if is_spline else (key, READERS[owner][key](value))
    if key in (*ROLES, "binary", "observed", "eps"):
        line = "X [eps=2]" if key == "eps" else f"X [{ROLES.get(key, key)}]"
        raise InputError(f"{quote(typed)} belongs to a variable, not to {owner}. Give it on a line of its own: {line}.")
    if key == "beta":
        raise InputError(f"{owner} has no attribute 'beta'. It goes after an arrow: X -> Y [beta=0.5].")
    if owner == "an arrow" and key in NOT_AN_ARROW and re.fullmatch(NOT_AN_ARROW[key], value or ""):
        raise InputError(f"{key}={value} changes what the arrow says. Write it with ->, <- or <->, or take it out.")
    refuse_slip(owner, typed, value)
    return None


def refuse_slip(owner: Owner, typed: str, value: str | None) -> None:
    """Refuses an unknown attribute that looks like an attempt at one that matters."""
    key = typed.lower()
    if not key[:1].isalpha() and not key.startswith("_"):
        example = "[beta=0.5]" if owner == "an arrow" else "[eps=2]"
        raise InputError(
            f"{quote(typed)} is not an attribute. A number follows a name, with no spaces in it: {example}."
        )
    words = [*FLAG_WORDS, "observed", "beta", "eps"]
    close = difflib.get_close_matches(key, words, 1, cutoff=0.7)
    close += [word for word in words if key.startswith(word) or (len(key) > 2 and word.startswith(key))]
    if len(key) == 3 and owner == "a variable":  # so short that one wrong letter leaves little alike
        close += difflib.get_close_matches(key, ["eps"], cutoff=0.6)
    if meant := MEANT_AS.get(key) or next(iter(close), None):
        raise InputError(f"{owner} has no attribute {quote(typed)}. Did you mean {meant}?")
    if value and value.lower() in FLAG_WORDS and not key.endswith(("label", "tooltip")):
        raise InputError(f"{quote(value)} stands by itself in a variable's brackets: X [{value.lower()}].")
