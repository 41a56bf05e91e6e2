"""A diagram while it is being read, whatever the notation."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from simcore.core.inputs import InputError, quote
from simcore.graphs.attributes import FORMAT, Owner, read_attribute, variable_name
from simcore.graphs.diagram import MOST_LINKS, MOST_VARIABLES, Comment, Diagram, Link, LinkKey, Subject, Variable
from simcore.graphs.model import CycleError
from simcore.graphs.source import Place, Source, offset

MOST_ATTRIBUTES = 100_000  # those of a group count once for each member
MOST_NOTES = 6
MOST_IGNORED = 12
END = ""  # the subject of comments after the last statement: no variable has this name


class Attribute(NamedTuple):
    place: Place
    key: str
    value: str | None


class Draft:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.variables: dict[str, dict[str, Any]] = {}
        self.links: dict[LinkKey, dict[str, Any]] = {}
        self.options: dict[str, Any] = {}
        self.notes: list[str] = []
        self.ignored: list[str] = []
        self.arrows: dict[LinkKey, int] = {}  # where each first stands
        self.arrows_read = self.attributes_read = 0
        self.subjects: dict[int, Subject] = {}  # what the statement at each offset is about
        self.remarks: dict[int, tuple[str, Subject]] = {}  # by offset. A subject of None is worked out at the end

    def variable(self, place: Place, typed: str) -> str:
        with self.source.at(place):
            name = variable_name(typed)
            self.variables.setdefault(name, {})
            if len(self.variables) > MOST_VARIABLES:
                raise InputError(f"the graph has more than {MOST_VARIABLES} variables, which is the limit.")
        return name

    def describe(self, place: Place, name: str, attributes: Sequence[Attribute]) -> None:
        self.subjects.setdefault(offset(place), name)
        self._set(self.variables[name], "a variable", name, quote(name), attributes)

    def link(self, place: Place, link: Link, attributes: Sequence[Attribute] = ()) -> None:
        self.arrows_read += 1
        if self.arrows_read > 2 * MOST_LINKS:
            raise self.source.error(place, f"the graph has more than {MOST_LINKS:,} arrows, which is the limit.")
        if link.source == link.target:
            raise self.source.error(place, f"{quote(str(link))} is a cycle: a variable cannot cause itself.")
        self.arrows.setdefault(link.key, offset(place))
        self.subjects.setdefault(offset(place), link.key)
        fields = self.links.setdefault(link.key, {"source": link.source, "target": link.target, "both": link.both})
        self._set(fields, "an arrow", link.key, quote(str(link)), attributes)

    def option(self, attribute: Attribute) -> None:
        self._set(self.options, "the graph", None, "the graph", [attribute])

    def comment(self, place: Place, text: str, subject: Subject = None) -> None:
        self.remarks.setdefault(offset(place), (text, subject))

    def _set(
        self, fields: dict[str, Any], owner: Owner, subject: Subject, whose: str, attributes: Iterable[Attribute]
    ) -> None:
        for place, key, value in attributes:
            with self.source.at(place):
                self.attributes_read += 1
                if self.attributes_read > MOST_ATTRIBUTES:
                    raise InputError(f"the graph has more than {MOST_ATTRIBUTES:,} attributes, which is the limit.")
                match read_attribute(owner, key, value):
                    case None:
                        self.ignored.append(key)
                    case "comment", text:
                        self.comment(place, text, subject)
                    case "role", role if fields.get("role", role) != role:
                        raise InputError(f"{whose} cannot be both {fields['role']} and {role}.")
                    case field, meant if fields.setdefault(field, meant) != meant:
                        raise InputError(f"{whose} is given two values of {field}: {fields[field]} and {meant}.")

    def diagram(self) -> Diagram:
        if not self.variables:
            raise InputError("The graph is empty. Try: X [exposure]; Y [outcome]; X -> Y")
        self.options.pop(FORMAT, None)
        variables = tuple(Variable(name, **fields) for name, fields in self.variables.items())
        links = tuple(Link(**fields) for fields in self.links.values())
        try:
            return Diagram(variables, links, **self.options, notes=self._notes(), comments=self._comments())
        except CycleError as error:
            last = max(self.arrows[source, target, False] for source, target in pairwise(error.cycle))
            raise self.source.error(last, str(error)) from None

    def _notes(self) -> tuple[str, ...]:
        notes = list(dict.fromkeys(self.notes))
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [f"There are {len(notes) - MOST_NOTES:,} more notes like these."]
        if keys := list(dict.fromkeys(self.ignored)):
            more = " and more" if len(keys) > MOST_IGNORED else ""
            notes.append(f"Ignored as layout or description: {', '.join(map(quote, keys[:MOST_IGNORED]))}{more}.")
        return tuple(notes)

    def _comments(self) -> tuple[Comment, ...]:
        """Each belongs to the statement before it on its line, or else to the next. The first ones head the graph."""
        places, comments = sorted(self.subjects), []
        for place, (text, subject) in sorted(self.remarks.items()):
            after, beside = bisect_left(places, place), subject is not None
            if after and not beside:
                beside = self.source.line(places[after - 1]) == self.source.line(place)
                if beside:
                    subject = self.subjects[places[after - 1]]
                else:
                    subject = self.subjects[places[after]] if after < len(places) else END
            comments += [Comment(line, subject, beside) for line in map(_printable, text.splitlines()) if line]
        return tuple(comments)


def _printable(line: str) -> str:
    """dagitty refuses control characters, even in quotes."""
    return " ".join("".join(" " if letter < " " or letter == "\x7f" else letter for letter in line).split())
