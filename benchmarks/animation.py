"""Record the README's animation from the real page."""

import io

from PIL import Image

from simcore.runtime.folders import home
from tests import harness


def main() -> None:
    frames, pauses = [], []
    with harness.server(home()) as server, harness.chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"{server.url}/table2?n=50&replicates=auto")
        harness.settle(page)

        def frame(milliseconds: int) -> None:
            page.wait_for_timeout(200)
            shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB").crop((0, 50, 1280, 700))
            frames.append(shot.resize((960, 488), Image.Resampling.LANCZOS).quantize(96, Image.Quantize.FASTOCTREE))
            pauses.append(milliseconds)

        frame(1500)
        page.get_by_role("checkbox", name="U → Z").check()
        frame(1500)
        for _ in range(12):
            page.get_by_role("slider", name="Sample size").press("ArrowRight")
            frame(260)
    pauses[-1] = 2500
    frames[0].save(
        harness.ROOT / "docs" / "slider.gif", save_all=True, append_images=frames[1:], duration=pauses, loop=0
    )
