def area_of(target):
    """Where it is. Playwright's own answer is None if the element is redrawn between finding and measuring it."""
    for _ in range(50):
        if area := target.bounding_box():
            return area
        target.page.wait_for_timeout(20)
    raise AssertionError(f"{target} is not visible")


def score(page, name):
    return page.locator(f'.nl-score[data-name="{name}"] strong').first


def pictures(page):
    return page.evaluate("[...document.querySelectorAll('canvas.marks')].map(canvas => canvas.toDataURL())")


def hold_slider_at(page, share, name="Sample size"):
    """Press on the live slider and move along it, without releasing."""
    box = area_of(page.get_by_role("slider", name=name))
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * share, box["y"] + box["height"] / 2, steps=5)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def first_screen_bottom(page):
    box = area_of(page.locator(".st-key-nl-first-screen"))
    return box["y"] + box["height"]


def scrolls_sideways(page):
    return page.get_by_test_id("stMain").evaluate("main => main.scrollWidth > main.clientWidth")


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).first.click()
    return download.value.path()
