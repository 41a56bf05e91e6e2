from pathlib import Path

import pytest

from tests import harness


@pytest.mark.parametrize(
    ("view", "width"),
    [
        ("table2?tab=error", 320),
        ("table2?lecture=true&show=instead&remedy=weighting&controls=Z,L", 360),
        ("table2?lecture=true&show=instead&remedy=bias", 360),
        ("table2?lecture=true", 320),
        ("table2?lecture=true&show=error", 1024),
        ("double-robust?tab=zip&outcome_wrong=true&propensity_wrong=true", 320),
        ("double-robust?lecture=true&show=zip", 320),
        ("double-robust?lecture=true&show=diagnostics", 430),
        ("double-robust?tab=interval", 320),
        ("double-robust?lecture=true&show=interval", 1024),
        ("double-robust?tab=hard&hard_n=200", 320),
        ("learned?lecture=true", 1024),
        ("learned?tab=product", 320),
        ("learned?lecture=true&show=sizes", 320),
        ("learned?lecture=true&show=tuning", 320),
        ("your-graph?n=100", 320),
    ],
)
def test_no_text_on_a_chart_runs_into_another_or_off_the_edge(server, browser, view, width):
    with browser.new_context(viewport={"width": width, "height": 740}) as context:
        page = context.new_page()
        page.add_init_script(path=Path(__file__).with_name("printed_text.js"))
        page.goto(f"{server.url}/{view}&replicates=50")
        harness.settle(page)
        page.wait_for_function("[...document.querySelectorAll('canvas.marks')].every(c => c.printed?.length > 5)")
        assert page.locator("canvas.marks").count()
        assert page.evaluate("misprints()") == []
