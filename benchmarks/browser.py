"""Dragging and clicking in real Chromium, against a plain Streamlit page."""

import statistics
import sys
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.timing import report
from simcore.runtime.folders import home
from tests import harness

HERE = Path(__file__).parent
# Each page's checkbox, and the charts that it redraws.
LESSONS = {"table2": ("U → Z", [0, 1]), "double-robust": ("Break the outcome", [0, 1])}
PLAIN = (sys.executable, "-m", "streamlit", "run", str(HERE / "plain_page.py"), "--server.address=127.0.0.1")
PLAIN_OPTIONS = ("--browser.gatherUsageStats=false", "--server.port")


def watched(browser: Browser, address: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.add_init_script(path=HERE / "repaints.js")
    page.goto(address)
    harness.settle(page)
    return page


def click_to_repaint(page: Page, label: str, charts: list[int]) -> float:
    """Median milliseconds from a click until these charts have been redrawn."""
    times = []
    for _ in range(13):
        page.evaluate("repaints.length = 0")
        page.locator("label", has_text=label).first.click()
        page.wait_for_timeout(900)
        firsts = [page.evaluate(f"repaints.find(r => r.chart == {chart}).time - clicked") for chart in charts]
        times.append(max(firsts))
    return statistics.median(times[2:])


def seed_to_repaint(page: Page, seed: int) -> float:
    """Milliseconds from entering a seed, which the server must simulate, until the first chart is redrawn."""
    page.get_by_role("spinbutton", name="Seed").fill(str(seed))
    page.wait_for_timeout(300)
    page.evaluate("repaints.length = 0")
    page.keyboard.press("Enter")
    page.wait_for_timeout(1200)
    return page.evaluate("repaints.find(r => r.chart == 0).time - clicked")


def main() -> None:
    with harness.chromium() as browser:
        with harness.server(home(), PLAIN + PLAIN_OPTIONS, cwd=HERE) as plain:
            page = watched(browser, plain.url)
            slow = click_to_repaint(page, *LESSONS["table2"])
            page.close()
        with harness.server(home()) as ours:
            for path, checkbox in LESSONS.items():
                page = watched(browser, f"{ours.url}/{path}")
                fast = click_to_repaint(page, *checkbox)
                report(f"/{path} click, faster by", slow / fast, "×", f"{fast:.0f} ms against {slow:.0f} ms", least=2)
                report(f"/{path} drag", page.evaluate("sweep(4)"), " repaints a second", least=30)
                page.close()
