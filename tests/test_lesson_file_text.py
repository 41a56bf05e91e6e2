"""Reading a lesson file: what is forgiven, and what is refused with its line."""

import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as some

from simcore import InputError
from simcore.teaching.lesson_file.outline import SECTIONS, TOP
from simcore.teaching.lesson_file.quotes import MEASURES
from simcore.teaching.lesson_file.reader import read_lesson
from tests.lesson_files import COFFEE
from tests.support import ROOT


def gist(text):
    """All that was read, apart from spaces and letter case in prose."""
    lesson = read_lesson("coffee", text)
    study = lesson.study_for(lesson.opening)
    steps = [(step.question, step.before, step.change, step.measure.__self__) for step in lesson.guide]
    words = lesson.title, lesson.question, lesson.story, lesson.boxes, lesson.panels, lesson.opening, study.switches
    prose = lesson.introduction.args, lesson.conclude.args, [each.title for each in lesson.exercises]
    return study.whole, re.sub(r"(\\n|\\xa0|\s)+", " ", repr([words, steps, prose]))


def wrapped(text, indent):
    def wrap(match):
        return textwrap.fill(match[0], 44, subsequent_indent=indent)

    return re.sub(r"(?m)^(- Question|- Summary|### With|### Suppose).*", wrap, text)


TYPED = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "stars": lambda text: text.replace("\n- ", "\n* "),
    "no bullets": lambda text: text.replace("\n- ", "\n"),
    "bold keys": lambda text: re.sub(r"\n- ([\w ]+):", r"\n- **\1:**", text),
    "bold words": lambda text: re.sub(r"\n- ([\w ]+):", r"\n- __\1__ :", text),
    "capitals": lambda text: re.sub(r"\n(- [\w ]+:|## .*)|\{\w.*?\}", lambda match: match[0].upper(), text),
    "small names": lambda text: text.replace("of Coffee", "of coffee").replace("Adjust: Smoking", "Adjust: smoking"),
    "smart quotes": lambda text: text.replace("tick Adjust for smoking", "tick “adjust for smoking”"),
    "no blank lines": lambda text: re.sub(r"\n\n(?!But)", "\n", text),
    "indented wraps": lambda text: wrapped(text, "  "),
    "plain wraps": lambda text: wrapped(text, ""),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "hard spaces": lambda text: text.replace(": ", ":\u00a0").replace("n = ", "n\u00a0=\u00a0"),
    "commas": lambda text: text.replace("5000", "5,000").replace("; tick", ", tick"),
    "comments": lambda text: text.replace("\n- Predict", " <!-- a\n## Graph\n```\n-->\n- Predict"),
    "other arrow": lambda text: text.replace("Arrow: Stress -> Coffee", "Arrow: Coffee ← Stress"),
    "tildes": lambda text: text.replace("```", "~~~~"),
}


@pytest.mark.parametrize("name", TYPED)
def test_a_file_as_people_type_it_is_the_same_lesson(name):
    assert TYPED[name](COFFEE) != COFFEE
    assert gist(TYPED[name](COFFEE)) == gist(COFFEE)


@pytest.mark.parametrize(
    ("sound", "broken", "cause"),
    [
        ("# Does coffee", "Does coffee", "starts with its title"),
        ("# Does coffee", "# " + "long " * 30, "at most 100"),
        ("- Format: 1", "- Format: 2\n- Model: logistic", "format '2'"),
        ("- Level: 95%", "- Levle: 95%", "Did you mean 'level'"),
        ("- Level: 95%", "- Level: 95", "such as 0.9 or 90%"),
        ("- Level: 95%", "- Start: n = 100", "already given on line 6"),
        ("- Level: 95%", "- Level:", "nothing after"),
        ("n = 250", "n = 300", "not one of this lesson's stops"),
        ("show: Coffee, Smoking", "show: Stress", "never a row"),
        ("[[confounder]]", "[[confonder]]", "Did you mean 'confounder'"),
        ("{limit of Coffee}", "{limt of Coffee}", "Did you mean 'limit'"),
        ("{limit of Coffee}", "{limit of Cofee}", "Did you mean 'Coffee'"),
        ("{limit of Coffee}", "{limit of Smoking}", "not a row of the regression with 'Adjust for smoking' unticked"),
        ("{limit of Coffee}", "{limit of Coffee before}", "Only a step's answer"),
        ("{limit of Coffee}", "{limit of Coffee", "never closed"),
        ("{limit of Coffee}", "{0.__class__}", "no quantity"),
        ("{limit of Coffee}", "<!-- and", "never closed"),
        ("## Tick boxes", "## Tickboxes", "Did you mean 'tick boxes'"),
        ("## Exercises", "## Graph", "already on line"),
        ("## Exercises", "# Exercises", "one title"),
        ("Smoking -> Heart", "Smoking -- Heart", "column"),
        ("Stress  -> Heart ", "Heart -> Stress", "cycle"),
        ("- Adjust: Smoking", "- Adjust: Stress", "hidden"),
        ("- Adjust: Smoking", "- Adjust: Heart", "both outcome and adjusted"),
        ("- Adjust: Smoking", "Adjust for it.", "has no place here"),
        ("- Arrow: Stress -> Coffee", "- Arrow: Coffee -> Stress", "no arrow Coffee → Stress"),
        ("- Arrow: Stress -> Coffee", "- Leave out: Smoking", "Tick box 1 already"),
        ("- When: tick 1; tick 2", "- When: tick 1; untick 1", "never show"),
        ("- When: tick 1; tick 2", "- When: tick 3", "no tick box '3'"),
        ("### Now adjust", "### It is {coverage}. Now adjust", "only in the story"),
        ("- Change: n = 5000", "- Change: n = 100", "changes nothing"),
        ("- Change: n = 5000", "- Change: n > 100", "Only When"),
        ("tick Adjust for smoking", "tick Adjust smoking", "Did you mean 'Adjust for smoking'"),
        ("- Predict: verdict of Coffee", "- Predict: width", "change in width"),
        ("- Predict: verdict of Coffee", "- Predict: open path", "not a number"),
        ("- Predict: verdict of Coffee", "- Predict: change in limit of Smoking", "not a row"),
        ("10% to 85%", "10% to 90%", "overlap"),
        ("10% to 85%", "0.1 to 0.85", "a range, like"),
        ("Now and then", "Nearly always", "already a choice"),
        ("Ask: limit", "Ask: limits", "Did you mean 'limit'"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(sound, broken, cause):
    line = COFFEE[: COFFEE.index(sound)].count("\n") + 1
    with pytest.raises(InputError, match=rf"^Line {line}\b.*{re.escape(cause)}"):
        read_lesson("coffee", COFFEE.replace(sound, broken, 1))


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("\n".join(f"V{i}" for i in range(29)), "30 variables"),
        ("{A B C D E F G H I J K} -> {L M N O P Q R S T U}", "100 arrows"),
        ("{A B C D E F G} [binary]", "6 binary"),
        ("# " + "remark " * 5000, "30,000 characters"),
        ("```\n## Guided path\n" + "### Why?\n" * 31 + "```", "at most 30"),
        ("```\n## Tick boxes\n" + "### Box\n" * 4 + "```", "at most 3 "),
    ],
    ids=range(6),
)
def test_a_file_past_a_limit_is_refused(more, cause):
    with pytest.raises(InputError, match=cause):
        read_lesson("big", f"# Big\n## Graph\n```\nX [exposure]; Y [outcome]\n{more}\n```" + "\n" * ("```" in more))


@pytest.mark.parametrize("above", ["", "- Start: n = 100\n", "- Level: 90%\n"])
def test_a_story_that_lacks_its_blank_line_is_not_the_end_of_the_line_above(above):
    lesson = read_lesson("a", f"# Coffee\n{above}Is it bad?\n## Graph\n```\nX [exposure]; Y [outcome]\n```")
    assert (lesson.title, lesson.story) == ("Coffee", "Is it bad?")


def test_a_list_and_code_in_the_story_are_not_keys_or_quotes():
    story = "It has:\n\n- Smoking: a habit\n\n### More\n\n`{x}` and \\{y}\n\n```\n## Graph\n- Level: {z}\n```"
    lesson = read_lesson("coffee", COFFEE.replace("A survey", f"{story}\n\nA survey"))
    assert lesson.introduction.args[0].pieces[0].startswith(story)


@pytest.mark.slow
@given(some.data())
def test_a_damaged_file_is_read_or_refused_with_a_line(data):
    lines = COFFEE.splitlines()
    pieces = some.sampled_from([*"#-:;,{}[]=%`\\<> \0\n", "```", "<!--", " at ", " of ", "tick", "1e999", "nan", "->"])
    for _ in range(data.draw(some.integers(1, 3))):
        i = data.draw(some.integers(0, len(lines) - 1))
        cut = data.draw(some.integers(0, len(lines[i])))
        lines[i] = lines[i][:cut] + data.draw(pieces | some.sampled_from(lines)) + lines[i][cut + i % 3 :]
    try:
        read_lesson("coffee", "\n".join(lines))
    except InputError as error:
        assert re.match(r"Line \d+", str(error))


@pytest.mark.slow
def test_the_docs_name_every_key_and_quote_and_their_example_is_sound():
    docs = (ROOT / "docs" / "lesson-files.md").read_text("utf-8")
    words = [*TOP, *MEASURES, *(key for keys, _ in SECTIONS.values() for key in keys)]
    assert [word for word in words if f"`{word}`".lower() not in docs.lower()] == []
    (example,) = re.findall("````markdown\n(.*?)````", docs, re.S)
    assert read_lesson("docs", example, thorough=True).exercises
