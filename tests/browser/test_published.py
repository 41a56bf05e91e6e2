import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import simcore
from simcore.cli import main
from simcore.teaching import catalogue, glossary
from simcore.teaching.guide import by_link
from simcore.teaching.screen import answer_to, first_screen
from simcore.teaching.tabs import tabs_of
from tests import firefox as gecko
from tests.browser.actions import downloaded, hold_slider_at, score
from tests.support import ROOT, plain

TOUR = Path(__file__).with_name("published_tour.js").read_text().partition("\n")[2]
NAMES = ["table2", "double-robust", "learned", "your-graph", "coffee"]
MARKUP = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each lesson as one file, and the site in course/week 1."""
    folder = tmp_path_factory.mktemp("published")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUISANCE_LAB_HOME", str(folder / "home"))
        patch.setenv("NUISANCE_LAB_LESSONS", str(folder))
        assert main(["new-lesson", str(folder / "coffee.md")]) == 0
        for name in NAMES:
            assert main(["publish", name, "--out", str(folder / f"{name}.html")]) == 0
        assert main(["publish", "all", "--out", str(folder / "course" / "week 1")]) == 0
    return folder


@pytest.fixture(scope="module")
def web(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.requests_made, page.errors = [], []
    page.on("request", lambda request: page.requests_made.append(request.url))
    page.on("pageerror", lambda error: page.errors.append(error))
    page.on("dialog", lambda dialog: page.errors.append(dialog.message))
    yield page
    page.context.close()
    assert not page.errors


@pytest.fixture(scope="module")
def firefox(missing):
    if not gecko.PROGRAM:
        missing("No Firefox on PATH.")
    with gecko.firefox() as tab:
        yield tab
        assert not tab.errors


def letters(text):
    return "".join(text.split())


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("kind", "width"), [("page", 1280), ("firefox", 390)])
def test_at_every_stop_and_step_the_file_says_what_the_dashboard_does(request, monkeypatch, folder, name, kind, width):
    monkeypatch.setenv("NUISANCE_LAB_HOME", str(folder / "home"))
    monkeypatch.setenv("NUISANCE_LAB_LESSONS", str(folder))
    tab, file, lesson = request.getfixturevalue(kind), folder / f"{name}.html", catalogue.find(name)
    tab.set_viewport_size({"width": width, "height": 720})
    tab.goto(file.as_uri())
    seen = tab.evaluate(TOUR)

    screen = first_screen(lesson, lesson.study_for(lesson.opening))
    assert len({str(stop["at"]) for stop in seen["stops"]}) == len(screen.stops) * 2 ** len(lesson.boxes)
    for stop in seen["stops"]:
        assert letters(stop["scores"]) == letters(plain(screen.scores.at(stop["at"])))
        assert letters(stop["conclusion"]) == letters(plain(screen.conclusion.at(stop["at"])))
    assert len({stop["picture"] for stop in seen["stops"]}) >= len(screen.stops)
    for (link, step), answer in zip(by_link(lesson.guide).items(), seen["path"][1::2], strict=True):
        there = first_screen(lesson, lesson.study_for(lesson.opening | step.settings(revealed=True)))
        assert letters(answer["text"]).endswith(letters(plain(answer_to(lesson, link, there)[1])))

    assert list(seen["tabs"]) == [name for name, each in tabs_of(lesson).items() if each.published]
    assert min(seen["tabs"].values()) > 20
    assert not seen["overflows"]
    assert width < 1280 or seen["bottom"] <= 720
    assert len(quote(file.read_text("utf-8"))) < 1.6e6  # as Quarto embeds it, with room below Chromium's 2 MiB
    requests = tab.requests_made if kind == "page" else tab.requests
    assert [url for url in requests if not re.fullmatch(r"data:.*|file:.*/[\w-]+\.html", url)] == []


def test_the_button_gives_the_pages_own_settings_and_numbers(visit, server, page, tmp_path):
    served = visit(f"{server.url}/table2?n=250&confounded=true&seed=7&outcome_sd=0.5&tab=take")
    file = downloaded(served, "Publish this lesson").rename(tmp_path / "lesson.html")
    page.goto(file.as_uri())
    expect(page.locator("#changed")).to_have_text("Changed: seed 7; outcome SD 0.5.")
    expect(page.locator(".nl-controls .size")).to_have_text("n = 250")
    for share in (0.2, 0.6):
        for each in (served, page):
            each.get_by_role("slider").scroll_into_view_if_needed()
            hold_slider_at(each, share)
            each.mouse.up()
        expect(page.locator(".nl-scores")).to_have_text(served.locator(".nl-scores").text_content())


def test_a_users_graph_is_published_with_its_names_as_text(page, tmp_path):
    graph = f'"{MARKUP}" [exposure]; Y [outcome]; M [adjusted]; "{MARKUP}" -> M -> Y'
    simcore.publish("your-graph", graph=graph).save(tmp_path / "own.html")
    page.goto((tmp_path / "own.html").as_uri() + "#tab=take")
    expect(page.locator(".nl-score b").first).to_have_text(MARKUP)
    expect(page.locator("#introduction")).to_contain_text(f"{MARKUP}: only its direct effect.")
    expect(page.locator("#tab pre").first).to_contain_text(MARKUP)
    page.get_by_role("radio", name="M", exact=True).check()
    expect(page.locator("#introduction")).to_contain_text("M: its total effect.")
    expect(page.locator("img")).to_have_count(0)


def test_the_path_follows_keys_and_guesses_and_gives_the_reader_their_place_back(page, folder):
    page.goto((folder / "table2.html").as_uri() + "#n=500")
    page.get_by_role("button", name="Lecture mode").click()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Close to 0").click()
    expect(page.locator(".nl-guide")).to_contain_text("You said “Close to 0”. Z's coverage is")
    expect(page.locator(".nl-guide")).to_contain_text(score(page, "Z").inner_text())
    page.get_by_role("checkbox").uncheck()
    expect(page.locator(".nl-guide")).to_contain_text("You have changed this step's settings.")
    page.keyboard.press("PageDown")
    expect(page.get_by_role("checkbox")).to_be_checked()
    page.get_by_role("button", name="Leave the path").click()
    page.keyboard.press("Escape")
    expect(page.locator(".nl-controls .size")).to_have_text("n = 500")
    expect(page).to_have_url(re.compile("#n=500$"))


@pytest.mark.parametrize("where", ["disk", "web"])
def test_the_site_works_from_a_sub_path_and_its_address_keeps_the_view(page, folder, web, where):
    root = f"{folder.as_uri() if where == 'disk' else web}/course/week%201/"
    page.goto(f"{root}index.html")
    page.get_by_role("link", name="The Table 2 fallacy").click()
    page.get_by_role("checkbox", name="U → Z").check()
    page.get_by_role("tab", name="Why").click()
    page.get_by_role("radio", name="W").check()
    page.get_by_role("link", name="collider").click()
    expect(page.get_by_role("dialog")).to_contain_text(glossary.TERMS["collider"])
    page.keyboard.press("Escape")
    why = page.locator("#tab").inner_text()
    page.get_by_role("link", name="Next: Double robustness").click()
    expect(score(page, "AIPW")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("checkbox", name="U → Z")).to_be_checked()
    page.reload()
    expect(page.get_by_role("checkbox", name="U → Z")).to_be_checked()
    expect(page.locator("#tab")).to_have_text(why, use_inner_text=True)
    assert all(url.startswith(root) for url in page.requests_made)
    assert (folder / "course" / "week 1" / "table2.html").stat().st_size < (folder / "table2.html").stat().st_size / 2

    page.goto(f"{root}table2.html#n=77&confounded=1&seed=1&outcome_sd=0.5")
    expect(page.get_by_role("alert")).to_contain_text("does not hold n = 77 or outcome_sd = 0.5,")
    expect(page.get_by_role("checkbox", name="U → Z")).to_be_checked()


def test_the_snippet_and_a_notebooks_output_work_side_by_side(page, folder, web):
    snippet = re.search("<iframe.*</iframe>", (ROOT / "docs" / "publishing.md").read_text("utf-8"))[0]
    sandboxed = snippet.replace("<iframe", '<iframe sandbox="allow-scripts"')
    output = simcore.publish("table2", replicates=1000)._repr_html_()
    (folder / "notes.html").write_text(f"<meta charset=utf-8>{snippet}{sandboxed}{output}", "utf-8")
    page.goto(f"{web}/notes.html")
    frames = [page.frame_locator("iframe").nth(i) for i in range(3)]
    for i, frame in enumerate(frames):
        frame.get_by_role("checkbox", name="U → Z").check()
        for j, other in enumerate(frames):
            expect(score(other, "Z")).to_have_text(re.compile(r"4\d%" if j <= i else r"(8[6-9]|9\d)%"))
        frame.get_by_role("tab", name="Exercises").click()
        expect(frame.locator("#tab input").first).to_be_visible()
    assert page.url == f"{web}/notes.html"


def test_a_slide_opens_in_lecture_mode_and_gets_its_keys_back_when_the_path_ends(page, folder, web):
    simcore.publish(folder / "coffee.md", lecture=True).save(folder / "large.html")
    listen = "onkeydown = () => (document.title = 'next slide')"
    (folder / "deck.html").write_text(
        f'<script>{listen}</script><iframe src="large.html" width=1100 height=600></iframe>'
    )
    page.goto(f"{web}/deck.html")
    frame = page.frame_locator("iframe")
    expect(frame.get_by_role("button", name="Leave lecture mode")).to_be_visible()
    frame.get_by_role("heading").click()
    for _ in range(2 * 3 + 1):
        page.keyboard.press("PageDown")
    expect(page).to_have_title("")
    page.keyboard.press("PageDown")
    expect(page).to_have_title("next slide")


def test_a_tabs_second_world_stays_in_that_tab(page, folder):
    page.goto((folder / "double-robust.html").as_uri() + "#n=5000&confounding=1&tab=limits")
    expect(page.get_by_role("alert")).to_contain_text("does not hold confounding = 1")
    before = page.locator("#tab").inner_text()
    page.get_by_role("group", name="in this tab only").get_by_label("1", exact=True).check()
    expect(page.locator("#tab")).not_to_have_text(before, use_inner_text=True)
    expect(page).to_have_url(re.compile("tab_confounding=1"))
