"""A page's settings, kept in step with its widgets, the address bar and the visitor's session."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from simcore.core.inputs import InputError, quote
from simcore.core.settings import Setting, as_typed
from simcore.ui.widgets import notice, refusal

MOST_NOTICES = 8
SIGNATURE = "_page"  # in a query that we wrote, its page. web/address.js keeps it out of the address bar
Implied = Callable[[Mapping[str, object]], Mapping[str, object]]  # settings that follow from those a link gives


def read_link(
    settings: Mapping[str, Setting], query: Mapping[str, list[str]], implied: Implied
) -> tuple[dict[str, Any], list[str]]:
    """The values that a link asks for, with defaults for the rest, and a message for each one dropped."""
    values: dict[str, Any] = {}
    dropped = []
    for typed, texts in query.items():
        name = typed.strip().lower().replace("-", "_")
        if name not in settings:
            dropped.append(f"Dropped {quote(typed)} from the link: this page has no such setting.")
            continue
        try:
            if len(asked := {settings[name].rule(settings[name].from_link(text)) for text in texts}) > 1:
                raise InputError(f"it is given more than once, as {quote(', '.join(texts))}.")
            values[name] = asked.pop()
        except InputError as error:
            dropped.append(f"Dropped {name} from the link, and used its default: {error}")
    if len(dropped) > MOST_NOTICES:
        dropped[MOST_NOTICES:] = [f"Dropped {len(dropped) - MOST_NOTICES} more values from the link."]
    return {name: setting.default for name, setting in settings.items()} | {**implied(values), **values}, dropped


class View:
    """One visitor's settings for one page. Get it with `open_view`."""

    def __init__(self, page: str) -> None:
        self.page = page
        self.settings: dict[str, Setting] = {}
        self.values: dict[str, Any] = {}
        self.changed = False  # since the address was written
        self._opened = False
        self._notices: list[str] = []
        self._refusals: dict[str, str] = {}  # by setting
        self._drawn: dict[str, tuple[object, Callable[[], None]]] = {}  # by widget's key: its value, and its callback

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def pick(self, *names: str) -> dict[str, Any]:
        return {name: self.values[name] for name in names}

    def set(self, **values: object) -> None:
        """Change settings from a callback. What a browser sends is checked like a link."""
        self.changed, self._notices = True, []
        for name, value in values.items():
            self._refusals.pop(name, None)
            try:
                self.values[name] = self.settings[name].rule(value)
            except InputError as error:
                self._notices.append(str(error))

    def reset(self, *names: str) -> None:
        self.set(**{name: self.settings[name].first for name in names})

    def defaults(self, *names: str) -> dict[str, Any]:
        return {name: self.settings[name].default for name in names}

    def bind(self, name: str, shown: object = None, then: Mapping[str, object] | None = None) -> dict[str, Any]:
        """Arguments that tie a Streamlit widget to a setting.

        `shown` stands in for a value that the widget cannot offer, and `then` holds settings that change with it.
        Follow a box that can be typed in with `show_refusal`.
        """
        key = f"{self.page}.{name}"

        def changed() -> None:
            try:
                self.set(**{name: self.settings[name].rule(st.session_state[key])}, **(then or {}))
            except InputError as error:
                self._refusals[name] = str(error)

        return self._tie(key, self[name] if shown is None else shown, changed)

    def show_refusal(self, name: str) -> None:
        """Why the box has gone back to its old value, until the setting next changes."""
        if message := self._refusals.get(name):
            refusal(message, f"{self.page}.{name}")

    def bind_text(self, name: str) -> dict[str, Any]:
        """Arguments for a text box whose setting follows every keystroke, and so is never behind a click.

        Text that the setting's rule refuses stays in the box and changes nothing: call `typed` before acting.
        """
        key, text = f"{self.page}.{name}.typed", as_typed(self[name])

        def edited() -> None:
            with suppress(InputError):
                self.set(**{name: self.typed(name)})

        try:
            up_to_date = self.typed(name) == self[name]
        except InputError:
            up_to_date = True
        return self._tie(key, st.session_state.get(key, text) if up_to_date else text, edited) | {"live": "0s"}

    def typed(self, name: str) -> Any:
        """The value in the setting's `bind_text` box, or an InputError."""
        return self.settings[name].rule(st.session_state.get(f"{self.page}.{name}.typed", self[name]))

    def bind_member(self, name: str, member: str) -> dict[str, Any]:
        """Arguments that tie a checkbox to whether a list setting holds `member`."""
        key = f"{self.page}.{name}.{member}"

        def toggled() -> None:
            others = [item for item in self[name] if item != member]
            self.set(**{name: [*others, member] if st.session_state[key] else others})

        return self._tie(key, member in self[name], toggled)

    def _tie(self, key: str, value: object, changed: Callable[[], None]) -> dict[str, Any]:
        """A browser that has the value is not sent it again: arriving late, it would undo a change made meanwhile.

        With `persist_state`, Streamlit still sends it to a browser that has not drawn the widget.
        """
        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value
        self._drawn[key] = value, changed
        return {"key": key, "persist_state": "session", "on_change": self.read_widgets}

    def watch(self, key: str, changed: Callable[[], None]) -> None:
        """For a component that has just been drawn. What it holds at first was sent to an earlier session."""
        self._drawn.setdefault(key, (st.session_state.get(key), changed))

    def read_widgets(self) -> None:
        """Take in every change to a bound widget. A button's callback calls this before it reads the settings.

        The widget's own callback may not have run: Streamlit abandons it when a click follows at once.
        """
        for key, (value, changed) in list(self._drawn.items()):
            if (now := st.session_state.get(key, value)) != value:
                changed()
                self._drawn[key] = now, changed

    def tabs(self, labels: Mapping[str, str]) -> DeltaGenerator:
        """Tabs for the setting `tab`, from its values to their labels. Returns the open one, to be filled."""
        key, names = f"{self.page}.tab", {label: name for name, label in labels.items()}
        st.session_state[key] = labels[self["tab"]]
        tabs = st.tabs(list(names), key=key, on_change=lambda: self.set(tab=names[st.session_state[key]]))
        return tabs[list(labels).index(self["tab"])]

    def _open(self, implied: Implied) -> None:
        """A query that we signed may lag behind a click, or be another page's. Only a restarted server reads one."""
        sent = {name: st.query_params.get_all(name) for name in st.query_params}
        query = {name: texts for name, texts in sent.items() if name != SIGNATURE}
        if SIGNATURE not in sent or (sent[SIGNATURE] == [self.page] and not self._opened):
            self._refusals.clear()
            if query:
                self.values, self._notices = read_link(self.settings, query, implied)
        self._opened, self.changed = True, False
        usual = implied(self.values)
        texts = {
            name: setting.to_link(self[name])
            for name, setting in self.settings.items()
            if setting.always_linked or self[name] != usual.get(name, setting.default)
        }
        linked = {name: [text] for name, text in texts.items() if text is not None} | {SIGNATURE: [self.page]}
        if sent != linked:
            st.query_params.from_dict(linked)
        with st.container(key="nl-notices"):  # always there, so that what follows keeps its place
            for message in self._notices:
                notice(message)
            for name in (name for name in texts if name not in linked):
                notice(f"This {name} is too large for the address bar, so a link will not hold it. Save it to a file.")


def view_of(page: str, settings: Mapping[str, Setting]) -> View:
    """This visitor's view of a page, which has at least these settings. It does not touch the address."""
    if (view := st.session_state.get(f"view.{page}")) is None:
        view = st.session_state[f"view.{page}"] = View(page)
    view.settings.update(settings)
    view.values = {name: setting.first for name, setting in settings.items()} | view.values
    view.read_widgets()
    return view


def open_view(page: str, settings: Mapping[str, Setting], implied: Implied = lambda values: {}) -> View:
    """The settings in the address if it has any, or else those of the visitor's last visit to the page."""
    view = view_of(page, settings)
    view._open(implied)
    return view
