"""What a setting may be. The page, its links, the command line and Python all check values here."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from itertools import islice
from typing import Generic, Protocol, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class InputError(ValueError):
    """A request that cannot be run. The message names the value and what is allowed, and is fit to show."""


class Rule(Protocol[T_co]):
    """Turns a Python value, or text as people type it, into a clean value or an InputError."""

    def __call__(self, value: object, /) -> T_co: ...


def quote(value: object) -> str:
    """A value as a message shows it: on one line, and short."""
    text = repr(value) if isinstance(value, str) else str(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def refusal(name: str, allowed: str, value: object, hint: str = "") -> InputError:
    return InputError(f"{name} must be {allowed}, not {quote(value)}. {hint}".strip())


def _normalised(value: object) -> str:
    return unicodedata.normalize("NFKC", str(value)).replace("−", "-").strip()


def _decimal(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


@dataclass(frozen=True)
class Whole:
    """A whole number. 10000, 10,000, 10 000 and 1e4 are the same."""

    name: str
    low: int
    high: int
    too_low: str = ""

    def __call__(self, value: object) -> int:
        allowed = f"a whole number from {self.low:,} to {self.high:,}"
        text = _normalised(value)
        if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", text):
            raise refusal(self.name, allowed, value, "Write thousands without a dot.")
        if re.fullmatch(r"[1-9]\d{0,2}([, '’]\d{3})+", text):
            text = re.sub(r"\D", "", text)
        number = _decimal(text)
        if number is not None and number < self.low:
            raise refusal(self.name, allowed, value, self.too_low)
        if number is None or number > self.high or number != int(number):
            raise refusal(self.name, allowed, value)
        return int(number)


@dataclass(frozen=True)
class Real:
    """A finite number between two bounds."""

    name: str
    low: float
    high: float

    def __call__(self, value: object) -> float:
        number = _decimal(_normalised(value))
        if number is None or not self.low <= float(number) <= self.high:
            raise refusal(self.name, f"a number from {self.low:,g} to {self.high:,g}", value, _comma_hint(value))
        return float(number) + 0.0  # −0 and 0 are one setting


@dataclass(frozen=True)
class Share:
    """A number strictly between 0 and 1, or the same as a percentage with its sign."""

    name: str

    def __call__(self, value: object) -> float:
        text = _normalised(value)
        number = _decimal(text.removesuffix("%"))
        if number is not None and number.adjusted() < 3:
            share = float(number / 100 if text.endswith("%") else number)
            if 0 < share < 1:
                return share
        raise refusal(self.name, "strictly between 0 and 1, such as 0.9 or 90%", value, _comma_hint(value))


def _comma_hint(value: object) -> str:
    return "Use a decimal point and no commas." if re.fullmatch(r"-?\d*,\d+%?", _normalised(value)) else ""


@dataclass(frozen=True)
class Flag:
    name: str

    def __call__(self, value: object) -> bool:
        text = _normalised(value).lower()
        if text in ("true", "1", "yes", "on"):
            return True
        if text in ("false", "0", "no", "off"):
            return False
        raise refusal(self.name, "true or false", value)


@dataclass(frozen=True)
class Text:
    """Any short text on one line, without its outer spaces."""

    name: str
    longest: int

    def __call__(self, value: object) -> str:
        text = " ".join(str(value).split())
        if len(text) > self.longest or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
            raise refusal(self.name, f"plain text of at most {self.longest:,} characters", value)
        return text


@dataclass(frozen=True)
class Choice(Generic[T]):
    """One of a few options, in any letter case."""

    name: str
    options: Sequence[T]

    def __call__(self, value: object) -> T:
        for option in self.options:
            if str(option).lower() == _normalised(value).lower():
                return option
        raise refusal(self.name, f"one of {', '.join(map(str, self.options))}", value)


@dataclass(frozen=True)
class Several(Generic[T]):
    """One value, an iterable or a comma list, without repeats and in the order given. `none` is the empty list."""

    name: str
    each: Rule[T]
    least: int = 1
    most: int = 100

    def __call__(self, value: object) -> tuple[T, ...]:
        if isinstance(value, str):
            text = _normalised(value)
            if re.search(r"\d,0\d\d", text):
                raise refusal(self.name, "a comma list", value, "Commas separate values: write 10000, not 10,000.")
            items: list[object] = [] if text.lower() == "none" else [x for x in re.split("[,;]", text) if x.strip()]
        elif isinstance(value, Iterable):
            items = list(islice(value, self.most + 1))  # it may be endless
        else:
            items = [value]
        if not self.least <= len(items) <= self.most:
            raise refusal(self.name, f"a list of {self.least} to {self.most} values", value)
        return tuple(dict.fromkeys(map(self.each, items)))


REPLICATES = Whole("replicates", 1, 1_000_000)
REPLICATE = Whole("replicate", 1, REPLICATES.high)
SEED = Whole("seed", 0, 2**32 - 1)
LEVEL = Share("level")
OUTCOME_SD = Real("the outcome SD", 0, 1000)
LARGEST_N = 1_000_000_000
LARGEST_N_BY_ROWS = 100_000  # for studies that must draw every row
DATASET_ROWS = Whole("n", 1, 1_000_000)
