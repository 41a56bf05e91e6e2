"""A lesson whose questions a test can answer from their words alone, and text as people type it."""

import re
from dataclasses import replace

from simcore.render.html import PARTS
from simcore.teaching.catalogue import find
from simcore.teaching.homework.question import Exercise, Number, Pick, Question, Ticks

MARKUP = "<img src=x onerror=alert(1)></script>"
WORDS = ["Ant", "Bee, and wasp", "Cat", MARKUP]


def subtract(rng):
    a, b = rng.integers(1, 999, 2) / 1000
    key = Number([a - b], 0.0006, [(a + b, "You added.")])
    return Question(f"What is {a} minus {b}?", key, "Take the second from the first.")


def find_word(rng):
    options, right = list(map(str, rng.permutation(WORDS))), str(rng.choice(WORDS))
    return Question(f"Which says {right}", Pick(options, right), "Read them.")


def evens(rng):
    options = list(map(str, rng.choice(range(10, 100), 3, replace=False)))
    even = frozenset(option for option in options if int(option) % 2 == 0)
    key = Ticks(options, [even], lambda: {frozenset(options) - even: "Those are odd."})
    table = PARTS.table(["Number", "Half"], [(option, int(option) / 2) for option in options], "Halves")
    return Question("Which are even?", key, "Halve each.", lambda: table)


EXERCISES = [Exercise("Subtract", subtract), Exercise(MARKUP, find_word), Exercise("Evens", evens)]
LESSON = replace(find("table2"), name="sums", title=f"Sums {MARKUP}", exercises=EXERCISES)


def worked_out(prompt, options=()):
    """The number, or the options to choose, without a look at any key."""
    if found := re.fullmatch(r"What is (\S+) minus (\S+)\?", prompt):
        return f"{float(found[1]) - float(found[2]):.3f}"
    if prompt.startswith("Which says "):
        return [prompt.removeprefix("Which says ")]
    return [option for option in options if option[-1] in "02468"]


IDS = ["", "s1234567", " S1234567 ", "123456789012", "000", "007", "7.0", "'0042", "Zoë@Uni.example", "Zoe\u0308", "İΣ"]
IDS += ["学生１２", "😀", "a\u00a0 b\u200b", "__proto__", "=1+1", MARKUP]
NUMBERS = {
    **dict.fromkeys(["0.211", "0.211***", "0.211 (0.04)", "0,211", ".211", "+0.211", "2.11e-1", "２.11E−01"], 0.211),
    **dict.fromkeys(["0.211*** (0.040) [0.13, 0.29]", "0.211(0.04)**", "0·211", "0.211.", " 0.211\u00a0"], 0.211),
    **dict.fromkeys(["−0.145 ± 0.003", "'-0.145", "– 0,145", "-.145 +/- .003", "=-0.145"], -0.145),
    **dict.fromkeys(["≈ .5", "~0.5", "About 0,5", "0.5%"], 0.5),
    **dict.fromkeys(["41", "41 %", "41.0% ± 1.6", "41,00", "041"], 41),
    **dict.fromkeys(["1,234.5", "1 234,5", "1234,500", "1234.500"], 1234.5),
    "1,000,000": 1e6,
    **dict.fromkeys(["b = 0.56", "Model 3: 0.56", "0.56 approx.", "0.7 × 0.8 = 0.56", "b=.56 (0.02)"], 0.56),
    **dict.fromkeys(["p <= 0.05", "1.2.3", "1 2", "0.1 or 0.2", "(0.04)", "-", ".", "nan", "1e999"], None),
    **dict.fromkeys(["--1", "1-2", "<0.001", "1/2", "٣", "0x10", "1_000", "1,2,3", MARKUP], None),
}
READINGS = {typed: None if value is None else [value] for typed, value in NUMBERS.items()}
READINGS |= {"1,234": [1.234, 1234], "Model 2: −12,345***": [-12.345, -12345]}
