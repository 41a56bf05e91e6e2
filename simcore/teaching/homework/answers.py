"""Reads an answer as people type it, and judges it against a key."""

import math
import re
from collections.abc import Sequence
from string import ascii_uppercase

from simcore.core.inputs import InputError
from simcore.teaching.homework.ids import LONGEST, tidied
from simcore.teaching.homework.question import Number, Pick, Ticks

Key = Number | Pick | Ticks

# render/web/questions.js is given these, and applies them to tidied text in lower case.
NUMBER = (
    r"^(?:[^=:<>!]{1,30}[=:] ?)?(?:[≈~=]|about|approx\.?)? ?(?:([-−–—‐])|\+)? ?"
    r"(?:([1-9][0-9]{0,2}(?:(?:,[0-9]{3}){2,}|,[0-9]{3}(?=\.)|(?: [0-9]{3})+)|[0-9]+|(?=[.,·][0-9]))"
    r"(?:[.,·]([0-9]*))?)(?:e(?:([-−])|\+)?([0-9]{1,2}))?"
    r" ?%? ?[*∗†]* ?(?:(?:±|\+/?[-−]) ?[0-9.,]+ ?%?)? ?(?:[(\[][^()\[\]]*[)\]] ?){0,2}[*∗†]*(?:approx)?\.?$"
)
AMBIGUOUS = r"^(?:[^=:]*[=:])?[^0-9.,]*[1-9][0-9]{0,2},[0-9]{3}(?![0-9]|[.,][0-9])"  # 1,234 may be a thousand or one
SLACK = 1e-9  # so that rounding does not decide an answer at the very edge of its tolerance

NOTHING = re.compile(r"none( of (these|them|the above))?|nothing( ticked)?|(the )?empty( set)?|∅|ø|\{ ?\}|\[ ?\]")
SEPARATORS = re.compile(r"""(?:[ ,;&+/.:(){}\[\]"']|\b(?:and|only|options?)\b)*""", re.IGNORECASE)
PLAIN = str.maketrans("−–—‘’“”", "---''\"\"")


def readings(typed: str) -> list[float]:
    """The estimate alone, without its label, stars, error or interval. A comma may allow two readings."""
    text = tidied(typed).lower()
    if len(text) > LONGEST or not (found := re.match(NUMBER, text)):
        raise InputError("not a number")
    minus, whole, decimals, small, power = found.groups("")
    points = [".", ""] if re.match(AMBIGUOUS, text) else ["."]
    whole, power = f"{minus and '-'}0{re.sub('[, ]', '', whole)}", f"e{small and '-'}0{power}"
    return [float(f"{whole}{point}{decimals}{power}") for point in points]


def letters(options: Sequence[str]) -> list[str]:
    """A letter for each option. None if one could be taken for another option, such as a variable called C."""
    found = list(ascii_uppercase[: len(options)])
    return found if len(found) == len(options) and not {*found} & {_plain(each).upper() for each in options} else []


def chosen_in(typed: str, options: Sequence[str], one: bool = False) -> frozenset[str]:
    """The options that some text names, by letters or words. Where `one` is asked for, "none" may name an option."""
    text, lettered = _plain(typed), dict(zip(letters(options), options, strict=False))
    names = lettered | {_plain(option): option for option in options}
    exact = len({name.lower() for name in names}) < len(names)  # letter case counts only between an x and an X
    if not exact:
        text, names = text.lower(), {name.lower(): option for name, option in names.items()}
    if whole := names.get(text) or names.get(f"its {text}"):
        return frozenset([whole])
    if NOTHING.fullmatch(text.lower()):
        return frozenset(option for option in options if one and NOTHING.fullmatch(_plain(option).lower()))
    if text and {*text.upper()} <= {*lettered} and len({*text}) == len(text):
        return frozenset(lettered[letter] for letter in text.upper())
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pieces = re.split(rf"(?<!\w)({any_name})(?!\w)", text)
    if len(pieces) == 1 or not all(map(SEPARATORS.fullmatch, pieces[::2])):
        raise InputError("not among the options")
    return frozenset(names[name] for name in pieces[1::2])


def _plain(text: str) -> str:
    return tidied(text).translate(PLAIN).removesuffix(".")


def is_right(typed: str, key: Key) -> bool:
    """An answer that cannot be read is an InputError, which says why in a few words."""
    if isinstance(key, Number):
        return any(abs(value - right) <= key.tolerance + SLACK for value in readings(typed) for right in key.right)
    chosen = chosen_in(typed, key.options, one=isinstance(key, Pick))
    if isinstance(key, Ticks):
        return chosen in key.right
    if len(chosen) != 1:
        raise InputError("not one option")
    return key.right in chosen


def right_answer(key: Key) -> str:
    """In words or figures that `is_right` accepts."""
    if isinstance(key, Pick):
        return key.right
    if isinstance(key, Ticks):
        return ", ".join(option for option in key.options if option in key.right[0]) or nothing(key.options)
    decimals = max(0, 1 - math.floor(math.log10(key.tolerance or SLACK)))
    return f"{round(key.right[0], decimals) + 0.0:.15g}"


def nothing(options: Sequence[str]) -> str:
    """How to write that no option is ticked."""
    return "{}" if "none" in map(str.lower, options) else "none"
