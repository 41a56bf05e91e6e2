"""A step of a lesson file's guided path: what is predicted, the choices, and which of them is right."""

import math
import re
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from simcore.core.inputs import InputError, Real, Text, quote
from simcore.render import markdown
from simcore.studies.performance import Cell
from simcore.teaching.guide import Step
from simcore.teaching.lesson_file.outline import Block, Line, at, folded, mistake, one_of
from simcore.teaching.lesson_file.quotes import MEASURES, Prose, Quote, Results, read_prose, read_quote, unquoted
from simcore.teaching.lesson_file.stage import Position, Stage

QUESTION, CHOICE = Text("A step's question", 200), Text("A choice", 50)
LONGEST_ANSWER, MOST_CHOICES = 400, 5
ERRORS = 3  # Monte Carlo standard errors that a difference must exceed
SLIGHT = 0.02  # a change of less than this share is no change
NEAR_POINTS, NEAR_SHARE = 5, 0.1  # how far a choice of one value reaches: for a percentage, and for any other number

# The outcomes that have names, each with its usual wording. Their values are their places here, less one.
SIGNS = {"negative": "Negative", "zero": "Zero", "positive": "Positive"}
CHANGES = {"down": "It goes down", "same": "About the same", "up": "It goes up"}
GROWTH = {"down": "It shrinks", "same": "About the same size", "up": "It grows"}
VERDICTS = {"total": "Its total effect", "direct": "Only its direct effect", "biased": "Neither: it is biased"}


class Range(NamedTuple):
    """Both ends are in it."""

    low: float
    high: float


@dataclass(frozen=True)
class Prediction:
    about: Quote
    before: Position | None  # if it is the change from there that is predicted
    after: Position

    @property
    def kind(self) -> str:
        if self.before:
            return "change"
        return "verdict" if self.about.measure == "verdict" else MEASURES[self.about.measure].kind

    def value(self, results: Results) -> float:
        """A percentage is rounded as the screen rounds it."""
        measure, cell = MEASURES[self.about.measure], results.cell(self.about.term, self.after)
        if self.kind == "verdict":
            return list(VERDICTS).index("biased" if cell.kind == "missed" else cell.kind) - 1
        value, error = measure.value(cell), measure.mcse(cell)
        if self.before:
            earlier = results.cell(self.about.term, self.before)
            was, error = measure.value(earlier), math.hypot(error, measure.mcse(earlier))
            if self.about.measure == "bias":  # nobody says that it falls from 0 to −0.2
                value, was = abs(value), abs(was)
            slight = SLIGHT if measure.kind == "share" else SLIGHT * abs(was)
            return 0 if abs(value - was) <= max(ERRORS * error, slight) else (value - was) / abs(value - was)
        if measure.kind == "share":
            return round(100 * value, 0)
        return 0 if measure.kind == "signed" and abs(value) <= ERRORS * error else value

    def usual_choices(self, level: float) -> dict[str, Range]:
        if self.kind == "size":
            raise InputError(f"Give choices for this, or predict the “change in {self.about.measure}”.")
        if self.kind != "share":
            names = {"change": CHANGES, "verdict": VERDICTS, "signed": SIGNS}[self.kind]
            names = GROWTH if self.before and self.about.measure.endswith("bias") else names
            return {wording: self.range_of(name) for name, wording in names.items()}
        top = round(100 * level) - 10
        cuts = [cut for cut in (10, 50) if cut < top - 1] + [top]
        between = {f"{low}% to {high - 1}%": Range(low, high - 1) for low, high in pairwise(cuts)}
        return {"Under 10%": Range(0, 9), **between, f"{top}% or more": Range(top, 100)}

    def range_of(self, typed: str) -> Range:
        """What stands after the = of a choice."""
        text = folded(typed).replace("−", "-")
        if self.kind in ("change", "verdict"):
            names = CHANGES if self.kind == "change" else VERDICTS
            place = list(names).index(one_of(text.removesuffix(" effect"), names, self.kind)) - 1
            return Range(place, place)
        if self.kind == "signed":
            text = {"negative": "below 0", "zero": "0", "positive": "above 0"}.get(text, text)
        if match := re.fullmatch(r"(below|under|<)(.+)", text):
            return Range(-math.inf, math.nextafter(self._number(match[2]), -math.inf))
        if match := re.fullmatch(r"(above|over|>)(.+)", text):
            return Range(math.nextafter(self._number(match[2]), math.inf), math.inf)
        if match := re.fullmatch(r"(.+?)(?: to |(?<=[\d%]) ?[-–] ?)(.+)", text):
            unit = "%" if match[2].endswith("%") and not match[1].endswith("%") else ""
            return Range(*sorted([self._number(match[1] + unit), self._number(match[2])]))
        middle = self._number(text.removeprefix("about "))
        reach = NEAR_POINTS if self.kind == "share" else NEAR_SHARE * abs(middle)
        return Range(middle - reach, middle + reach)

    def _number(self, text: str) -> float:
        if not re.search(r"\d", text) or (self.kind == "share") != text.endswith("%"):
            low, high = ("20%", "80%") if self.kind == "share" else ("0.2", "0.8")
            raise InputError(f"After a choice's = comes a range, like “below {low}” or “{low} to {high}”.")
        low_end, high_end = (0, 100) if self.kind == "share" else (-1e9, 1e9)
        return Real("A choice's value", low_end, high_end)(text.removesuffix("%").strip())


@dataclass(frozen=True)
class Judge:
    """Its methods get a screen's whole summary."""

    prediction: Prediction
    choices: dict[str, Range]
    answer: Prose

    def right(self, summary: pd.DataFrame) -> float:
        """The place of the first choice that holds the value, or NaN."""
        value = self.prediction.value(Results(Cell.all_of(summary)))
        return next((i for i, (low, high) in enumerate(self.choices.values()) if low <= value <= high), math.nan)

    def meaning(self, summary: pd.DataFrame) -> Markup:
        text = markdown.inline(self.answer.markdown(Results(Cell.all_of(summary)), self.prediction.after))
        if math.isnan(right := self.right(summary)):
            return "None of the choices is right. " + text
        return f"The answer is “{list(self.choices)[int(right)]}”. " + text


def read_step(item: Block, stage: Stage, opening: Position) -> Step:
    with at(item.heading) as text:
        question = unquoted(QUESTION(text))
    with at(item.value("start")) as text:
        before = opening | stage.moves(text)
    with at(item.value("change")) as text:
        change = stage.moves(text)
        if text and before | change == before:
            raise InputError("This changes nothing: the step starts there. Give it a Start of its own.")
    with at(item.value("predict")) as text:
        prediction = _prediction(text, stage, before, before | change)
        choices = _choices(item.keys["choice"], prediction) if "choice" in item.keys else None
        choices = choices or prediction.usual_choices(stage.study.level)
    if item.text:
        answer = read_prose(item.text, LONGEST_ANSWER, stage, [prediction.after], before)
    else:
        about = prediction.about
        was = (", where it was ", Quote(about.measure, about.term, before)) if prediction.before else ()
        answer = Prose(("It is ", about, *was, "."))
    judge, options = Judge(prediction, choices, answer), {wording: i for i, wording in enumerate(choices)}
    return Step(question, options, before, change, judge.right, judge.meaning, everywhere=True)


def _prediction(text: str, stage: Stage, before: Position, after: Position) -> Prediction:
    if not text:
        raise InputError("A step needs something to predict, as in “- Predict: coverage”.")
    text, is_change = re.subn("^change in ", "", text.strip("{}"), flags=re.I)
    about = read_quote(text, stage, [before, after] if is_change else [after], before)
    if about.moved:
        raise InputError("A prediction is about where its step ends. Put the position in Change.")
    if is_change and before == after:
        raise InputError("To predict a change, the step needs a Change.")
    if MEASURES[about.measure].kind == "words" and (is_change or about.measure != "verdict"):
        raise InputError(f"{quote(about.measure)} is not a number. Predict a number, its change, or a verdict.")
    return Prediction(about, before if is_change else None, after)


def _choices(lines: list[Line], prediction: Prediction) -> dict[str, Range]:
    if not 2 <= len(lines) <= MOST_CHOICES:
        raise mistake(lines[-1], f"A step takes 2 to {MOST_CHOICES} choices, or none for the usual ones.")
    choices: dict[str, Range] = {}
    for line in lines:
        with at(line) as text:
            wording, _, meant = (part.strip() for part in text.rpartition("="))
            if not wording:
                raise InputError("A choice needs its wording, then =, then what it stands for: “Rarely = below 20%”.")
            if (wording := unquoted(CHOICE(wording))) in choices:
                raise InputError(f"There is already a choice {quote(wording)}.")
            choices[wording] = prediction.range_of(CHOICE(meant))
            for (first, a), (second, b) in combinations(choices.items(), 2):
                if a == b or (a.low < b.high and b.low < a.high):
                    raise InputError(f"{quote(first)} and {quote(second)} overlap, so both could be right.")
    return choices
