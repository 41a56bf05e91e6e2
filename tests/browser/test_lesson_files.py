"""A real server with a folder of lesson files."""

import sys

import pytest
from playwright.sync_api import expect

from simcore.teaching import catalogue
from tests import harness
from tests.browser.actions import downloaded, first_screen_bottom, score, scrolls_sideways
from tests.browser.test_room import KEY, button, choose, hosting
from tests.lesson_files import COFFEE, MARKUP, largest, longest, marked_up


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lessons")
    texts = {"Кофе и сердце": COFFEE, "markup": marked_up(), "long": longest()}
    texts |= {"large": largest(0), "four": longest().replace("[adjusted]", "")}
    for name, text in (texts | {"broken": COFFEE.replace("- Level", "- Levle")}).items():
        (folder / f"{name}.md").write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="module")
def server(folder, tmp_path_factory):
    command = [sys.executable, "-m", "simcore", "--lessons", str(folder), "--port"]
    with harness.server(tmp_path_factory.mktemp("home"), command, NUISANCE_LAB_HOST_KEY=KEY) as running:
        yield running
        assert "Traceback" not in running.log


def test_a_file_has_a_card_a_screen_that_follows_its_boxes_and_a_path(server, visit):
    page = visit(server.url)
    expect(page.locator(".nl-notice")).to_contain_text("broken.md, line 7: There is no key 'levle'")
    page.locator(".st-key-nl-cards").get_by_role("link", name="Does coffee harm").click()
    expect(page.locator(".nl-told")).to_contain_text("settles on 0.103")
    page.reload()
    expect(score(page, "Smoking")).to_have_text("–")
    expect(page.locator(".arrow.bias")).to_have_count(2)
    page.get_by_role("checkbox", name="Adjust for smoking").check()
    expect(score(page, "Smoking")).to_contain_text("%")
    expect(page.locator(".arrow.bias")).to_have_count(0)
    button(page, "Guided path").click()
    button(page, "Almost never").click()
    expect(page.locator(".nl-guide")).to_contain_text("You were right. The answer is “Almost never”. In 0% of")
    expect(visit(f"{server.url}/broken").locator(".nl-notice")).to_contain_text("line 7")


def test_an_edit_reaches_a_session_that_is_open_with_older_settings(server, folder, visit):
    (file := folder / "edited.md").write_text(COFFEE, "utf-8")
    page = visit(f"{server.url}/edited?step=3&shown=true")
    file.write_text(COFFEE[: COFFEE.index("### Stress drives")].replace("Adjust for", "Control for"), "utf-8")
    button(page, "Lecture mode").click()
    page.get_by_role("checkbox", name="Control for smoking").uncheck()
    expect(page.locator(".nl-controls [type=checkbox]")).to_have_count(1)
    expect(page.locator(".nl-conclusion")).to_contain_text("settles on 0.262")
    file.unlink()
    page.reload()
    expect(page.get_by_text("Page not found")).to_be_visible()


@pytest.mark.parametrize(
    "address",
    [
        "large",
        "four?box1=true",
        "long?box1=true",
        "long?step=1",
        "long?step=1&shown=true",
        "long?lecture=true&box1=true",
    ],
)
def test_the_longest_words_and_the_most_rows_fit_the_first_screen(server, visit, address):
    page = visit(f"{server.url}/{address}")
    assert first_screen_bottom(page) <= 720 and not scrolls_sideways(page)
    assert not scrolls_sideways(visit(f"{server.url}/{address}", width=390))


def assert_is_text(page, *texts):
    """`visit` also fails on any request that leaves this machine."""
    harness.settle(page)
    for text in texts:
        assert text in page.locator("body").inner_text().replace("\u2060", "")
    assert not page.locator("img[src*='a.test'], a[href*='a.test'], a[href^=javascript], .katex").count()


def test_markup_stays_text_on_the_card_the_page_and_the_handout(server, visit, tmp_path):
    a, b, c = MARKUP
    page = visit(server.url)
    button(page, "Lessons").or_(page.get_by_text("Lessons", exact=True)).first.click()
    assert_is_text(page, f". {b}", f"{a} {b}")
    page = visit(f"{server.url}/markup")
    assert page.title() == f"{b} · Nuisance Lab"
    assert_is_text(page, f"{a} {b}", f"{b} ← {c} → {a}", "<script>")
    for query in ("box1=true&box2=true&tab=rows", "step=1", "step=1&shown=true", "tab=exercises", "tab=take"):
        assert_is_text(page := visit(f"{server.url}/markup?{query}"), a, b)
    (file := tmp_path / "handout.html").write_bytes(downloaded(page, "Handout").read_bytes())
    page.set_content(file.read_text("utf-8"))
    expect(page.locator("h1")).to_have_text(b)
    expect(page.locator("img, script")).to_have_count(0)


def test_markup_stays_text_in_a_round(server, visit):
    a, b, _ = MARKUP
    host = hosting(visit(f"{server.url}/room"))
    choose(host, "Lesson", b)
    expect(host.get_by_text("onerror")).to_be_visible()
    button(host, "Open a round").click()
    expect(button(host, "Reveal the truth")).to_be_visible()
    student = visit(f"{server.url}/room", width=390)
    assert_is_text(student, f"interval for {b} contain", f"effect on {a}")
    button(student, "Yes, it will").click()
    expect(student.get_by_text("Wait for the host")).to_be_visible()
    button(host, "Reveal the truth").click()
    expect(student.get_by_text("so you were")).to_be_visible()
    assert_is_text(student, f"interval for {b} would", f"{a} off")
    assert_is_text(host, f"Round 1: {b}", f"1 interval for {b}.", f"effect on {a}")


def test_make_this_a_lesson_downloads_the_present_graph(server, visit, tmp_path):
    page = visit(f"{server.url}/your-graph?example=m-bias&tab=take")
    (file := tmp_path / "mine.md").write_bytes(downloaded(page, "Make this a lesson").read_bytes())
    assert catalogue.one_at(str(file)).title == "Does X affect Y?"
