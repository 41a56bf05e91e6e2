"""What a published lesson shows: its screen, its tabs, and each place on its guided path."""

import json
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from simcore.core.settings import in_words
from simcore.publishing.assets import packed_text
from simcore.publishing.recording import Recording
from simcore.runtime.cache import cached
from simcore.teaching import first_screen, glossary
from simcore.teaching.guide import by_link
from simcore.teaching.lesson import Lesson, Values, nearest
from simcore.teaching.tabs import tabs_of


def contents(lesson: Lesson, values: Values, panels: Sequence[str] = ()) -> str:
    """For web/page.js: JSON, compressed and in base 64. `values` are the page's settings, where they are not usual."""
    study = lesson.study_for(lesson.opening | dict(values))
    label = f"published {lesson.name} {lesson.source!r} {dict(values)} {tuple(panels)}"
    return cached(study, lambda: pa.table({"text": [_recorded(lesson, values, study, panels)]}), label)[0][0].as_py()


def _recorded(lesson: Lesson, values: Values, study: Any, panels: Sequence[str]) -> str:
    recording, slider = Recording(lesson), lesson.slider.setting
    tabs = {name: tab for name, tab in tabs_of(lesson).items() if tab.published}
    of_tabs = {name: setting.first for tab in tabs.values() for name, setting in tab.settings.items()}
    values = of_tabs | lesson.opening | dict(values)
    stops = sorted(getattr(study, slider))
    values[slider] = nearest(stops, values[slider])
    record = partial(recording.variants, values=values, study=study, panels=tuple(panels))
    boxes = {box.setting: (False, True) for box in lesson.boxes}
    everywhere = {slider: stops, **boxes}
    index = {
        "start": {name: values[name] for name in (*lesson.live, *of_tabs)}
        | {"tab": next(iter(tabs)), "lecture": values.get("lecture", False)},
        "fixed": {name: [values[name]] for name in lesson.settings},
        "ranges": everywhere,
        "changed": _changed(lesson, values),
        "screen": record(first_screen.draw, ranges=everywhere),
        "controls": record(lambda page: page.controls(), ranges={}),
        "introduction": record(lesson.introduction or (lambda page: None), ranges=everywhere),
        "tabs": [
            # A handout at every stop would take longer than all the rest.
            {"name": name, "label": tab.label, "live": tab.live}
            | {"variants": record(tab.draw, ranges=boxes if name == "take" else everywhere)}
            for name, tab in tabs.items()
        ],
        "path": _path(recording, of_tabs | lesson.opening | {"seed": values["seed"]}),
        "glossary": glossary.TERMS,
    }
    text = f"[{json.dumps(index)},[{','.join(recording.things)}]]".replace(glossary.ADDRESS, "#glossary=")
    return packed_text(text)


def _changed(lesson: Lesson, values: Values, stated: Collection[str] = ()) -> str:
    names = [name for name in lesson.unusual(values) if name not in stated]
    return f"Changed: {in_words(lesson.settings, values, names)}." if names else ""


def _path(recording: Recording, usual: Values) -> list[dict[str, Any]]:
    """Each step's question, then its answer. As on the dashboard, a step keeps the seed and resets the rest."""
    lesson, places = recording.lesson, []
    for link, step in by_link(lesson.guide).items():
        for shown in (False, True):
            values = {**usual, **step.settings(shown), "step": link, "shown": shown}
            draw = partial(first_screen.warm_up, step=step) if step.tab else first_screen.draw
            variants = recording.variants(draw, values, lesson.study_for(values), (), {"guess": ["", *step.options]})
            place = {"step": link, "shown": shown, "changed": _changed(lesson, values, step.settings(shown))}
            places.append(place | {"values": {name: values[name] for name in lesson.live}, "variants": variants})
    return places
