"""A setting's default, rule and words, written once. Widgets, links, options and help are all made from them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from simcore.core.inputs import Rule


def as_typed(value: object) -> str:
    """A value as a link or a command line gives it."""
    if isinstance(value, tuple):
        return ",".join(map(as_typed, value)) or "none"
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Setting:
    default: Any
    rule: Rule[Any]
    label: str = ""
    help: str = ""
    step: float = 0.1  # of its box or slider
    phrase: Callable[[Any], str] | None = None  # a value in a few words, for a list of what is not at its default
    opening: Any = None  # its value at a page's bare address, if that is not the default
    always_linked: bool = False  # the others appear in the address only when they differ from their default
    to_link: Callable[[Any], str | None] = as_typed  # None for a value that is too large for an address
    from_link: Callable[[str], object] = str

    @property
    def first(self) -> Any:
        """Its value for a visitor who has asked for nothing."""
        return self.default if self.opening is None else self.opening

    def words(self, name: str, value: object) -> str:
        if self.phrase:
            return self.phrase(value)
        return f"{'n =' if name == 'n' else name.replace('_', ' ')} {as_typed(value).removesuffix('.0')}"


def in_words(settings: Mapping[str, Setting], values: Mapping[str, Any], names: Iterable[str]) -> str:
    return "; ".join(settings[name].words(name, values[name]) for name in names)


def setting(default: Any, rule: Rule[Any], label: str = "", help: str = "", **options: Any) -> Any:
    """A field of a study. The arguments are those of `Setting`."""
    return field(default=default, metadata={"setting": Setting(default, rule, label, help, **options)})
