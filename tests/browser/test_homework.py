"""The sheet of questions: in a file, in the dashboard, and from an assignment to its gradebook."""

import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from simcore.render.html import asset, component
from simcore.teaching import catalogue
from simcore.teaching.homework import answers, assignment, ids, practice, sheet
from simcore.teaching.homework.question import Number
from tests.harness import settle
from tests.homework import IDS, LESSON, MARKUP, READINGS, worked_out
from tests.support import run_command


@pytest.fixture
def page(browser):
    """It may not throw, open a dialog or ask for anything but a file."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda request: request.url.endswith(".html") or faults.append(request.url))
        yield page
    assert not faults


def sheets_in_a_file(folder, *lessons):
    calls = "".join(
        f"{component('render/web/questions.js')}({{parentElement: document.body.appendChild("
        f"document.createElement('div')), data: new Uint8Array({list(practice.payload(lesson))})}});"
        for lesson in lessons
    )
    (folder / "sheets.html").write_text(f"<meta charset=utf-8><body><script>{calls}</script>", "utf-8")
    return (folder / "sheets.html").as_uri()


def answer_rightly(within):
    for form in within.locator(".question").all():
        options = form.locator("label span").all_text_contents()
        right = worked_out(form.locator("legend").text_content(), options)
        if isinstance(right, str):
            form.get_by_role("textbox").fill(f"{right}*** (0.04)".replace("-", "−"))
        else:
            for option in right or ["None of these"]:
                form.locator("fieldset").get_by_text(option, exact=True).click()


def test_the_browser_and_python_agree_on_ids_and_typed_numbers(page, tmp_path):
    page.goto(sheets_in_a_file(tmp_path, LESSON))
    for student in IDS:
        page.get_by_label("Your student id").fill(student)
        assert page.locator("legend").all_text_contents() == [each.prompt for each in practice.sheets(LESSON)(student)]
    script = (
        asset("render/web/questions.js").partition("export default")[0] + f"const rules = {json.dumps(sheet.RULES)}"
    )
    read = page.evaluate(f"all => {{ {script}; return all.map(text => numberIn(text, rules).values) }}", list(READINGS))
    assert read == list(READINGS.values())
    hashed = page.evaluate(f"all => {{ {script}; return all.map(id => String(digest(bare(id, rules)))) }}", IDS)
    assert hashed == [str(ids.digest(ids.bare(student))) for student in IDS]


def test_practice_is_checked_explained_and_kept_apart_by_lesson_and_id(page, tmp_path):
    page.goto(sheets_in_a_file(tmp_path, LESSON, replace(LESSON, name="other")))
    first, other = page.locator(".nl-sheet").all()
    first.get_by_label("Your student id").fill("s1")
    number, _, ticks = first.locator(".question").all()
    a, b = map(float, number.locator("legend").inner_text()[8:-1].split(" minus "))
    number.get_by_role("textbox").fill(f"{a + b:.3f}")
    page.keyboard.press("Enter")
    status = number.get_by_role("status")
    expect(status).to_have_text(
        re.compile(r"Not right\. You added\.\s*Show the answer, and why\s*$"), use_inner_text=True
    )
    status.get_by_text("Show the answer").click()
    expect(status).to_contain_text("Take the second from the first.", use_inner_text=True)
    ticks.get_by_role("button").click()
    expect(ticks.get_by_role("status")).to_have_text("Choose an answer first.")
    ticks.get_by_label("None of these").check()
    ticks.get_by_role("button").click()
    expect(ticks.get_by_role("status")).to_contain_text("Halve each.")
    ticks.get_by_label("None of these").uncheck()

    answer_rightly(first)
    expect(first.locator(".verdict:not(:empty)")).to_have_count(0)
    for button in first.get_by_role("button").all():
        button.click()
    page.reload()
    expect(first.get_by_text("Right.", exact=True)).to_have_count(3)
    expect(first.get_by_role("heading").nth(1)).to_have_text(f"2. {MARKUP}")
    expect(other.get_by_label("Your student id")).to_have_value("")
    other.get_by_label("Your student id").fill("s1")
    expect(other.get_by_label("Your answer")).to_have_value("")
    for student, count in (("s2", 0), (" S1", 3)):
        first.get_by_label("Your student id").fill(student)
        expect(first.get_by_text("Right.", exact=True)).to_have_count(count)


def test_a_sheet_works_in_a_frame_that_has_no_storage_and_no_forms(page, tmp_path):
    (tmp_path / "frame.html").write_text(f'<iframe sandbox="allow-scripts" src="{sheets_in_a_file(tmp_path, LESSON)}">')
    page.goto((tmp_path / "frame.html").as_uri())
    frame = page.frame_locator("iframe")
    expect(frame.locator(".question")).to_have_count(3)
    answer_rightly(frame)
    frame.get_by_label("Your answer").press("Enter")
    for student, count in (("s2", 0), ("", 1)):
        frame.get_by_label("Your student id").fill(student)
        expect(frame.get_by_text("Right.", exact=True)).to_have_count(count)


def test_an_assignment_is_published_answered_reloaded_handed_in_and_marked(page, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(catalogue.built_in(), "sums", LESSON)
    (tmp_path / "class.csv").write_text("id,name\n0071,Ann\nbo@uni.example,Bo\ns3,Cy\n")
    (tmp_path / "set.html").write_text(
        assignment.publish(LESSON, tmp_path / "class.csv", "plum kettle orbit")[0], "utf-8"
    )
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "set.html").as_uri())
    expect(page.locator("h1")).to_have_text(f"Sums {MARKUP}")
    page.get_by_label("Your student id").fill("s4")
    expect(page.get_by_text("not on the class list")).to_be_visible()
    expect(page.locator(".question")).to_have_count(0)
    typed = ["Student id\tQ1\tQ2\tQ3"]
    for student in (" Bo@Uni.example", "0071"):
        page.get_by_label("Your student id").fill(student)
        expect(page.get_by_text("not answered")).to_have_count(3)
        answer_rightly(page)
        if student == "0071":
            page.get_by_label("Your answer").fill(MARKUP)
        page.reload()
        with page.expect_download() as saving:
            page.get_by_role("button", name="Save my answers").click()
        saving.value.save_as(tmp_path / "in" / saving.value.suggested_filename)
        typed.append("\t".join([student, *page.locator(".hand-in code").all_inner_texts()]))
    expect(page.locator(".hand-in [role=status]")).to_contain_text("can be marked: 1.")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    (tmp_path / "form.csv").write_text("\n".join(typed), "utf-8")
    for responses in ("in", "form.csv"):
        book = json.loads(run_command(capsys, "mark", "sums", tmp_path / responses, "--format", "json")[1])
        assert [(row["name"], row["total"]) for row in book] == [("Ann", 2), ("Bo", 3), ("Cy", None)]
        assert book[0]["q1_answer"] == MARKUP


def test_the_dashboard_keeps_an_answer_through_a_hasty_click_a_rerun_and_a_reload(server, visit):
    page = visit(f"{server.url}/table2?tab=exercises")
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.get_by_label("Your student id").fill("s1234567")
    questions = practice.sheets(catalogue.find("table2"))("s1234567")
    place = next(i for i, each in enumerate(questions) if isinstance(each.key, Number))
    form = page.locator(".question").nth(place)
    form.get_by_role("textbox").fill(answers.right_answer(questions[place].key))
    form.get_by_role("button").click()
    for move in (
        page.get_by_role("checkbox").first.click,
        page.get_by_role("tab", name="Why").click,
        page.get_by_role("tab", name="Exercises").click,
    ):
        move()
        settle(page)
    expect(form.get_by_text("Right.", exact=True)).to_be_visible()
    page.reload()
    expect(form.get_by_text("Right.", exact=True)).to_be_visible()
    assert sent
    assert "s1234567" not in f"{page.url} {sent}"
