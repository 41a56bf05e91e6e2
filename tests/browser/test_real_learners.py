import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from tests import harness
from tests.browser.actions import downloaded


def test_without_stan_a_run_shows_results_as_they_arrive_and_can_be_cancelled_and_resumed(visit, home, tmp_path):
    with harness.server(home, NUISANCE_LAB_STAN=str(tmp_path)) as server:
        page = visit(f"{server.url}/real-learners?choice=full")
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_text("intervals contain the truth in")).to_be_visible(timeout=120_000)
        for label, state in (("Cancel", "Cancelled, keeping"), ("Resume", "Running"), ("Cancel", "Cancelled, keeping")):
            page.get_by_role("button", name=label).click()
            expect(page.get_by_text(re.compile(state))).to_be_visible()

        page.add_init_script(path=Path(__file__).with_name("printed_text.js"))
        page.set_viewport_size({"width": 320, "height": 740})
        page.reload()
        harness.settle(page)
        page.wait_for_function("document.querySelector('canvas.marks')?.printed?.length > 5")
        assert page.evaluate("misprints()") == []

        page.get_by_role("tab", name="Every estimator").click()
        fits = pd.read_csv(downloaded(page, "Download every fit"))
        assert set(fits.learner) == {"forest", "boosting", "stack"}
        assert "Traceback" not in server.log
