"""A real server and a real browser, for the browser tests and the benchmarks."""

import http.client
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from playwright.sync_api import Browser, Page, expect, sync_playwright

ROOT = Path(__file__).parent.parent
DASHBOARD = (sys.executable, "-m", "simcore", "--port")
PAGES = ["", "table2", "double-robust", "learned", "exact-study", "real-learners", "your-graph", "room", "glossary"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    output: IO[bytes]

    @property
    def log(self) -> str:
        return Path(self.output.name).read_text("utf-8")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(
    home: Path, command: Sequence[str] = DASHBOARD, cwd: Path = ROOT, port: int | None = None, **environment: str
) -> Iterator[Server]:
    """Run `command` with a port appended, and wait until it listens. No page has been opened yet."""
    port = port or free_port()
    environment = {**os.environ, "NUISANCE_LAB_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true", **environment}
    base = f"/{environment.get('STREAMLIT_SERVER_BASE_URL_PATH', '')}".rstrip("/")
    with tempfile.NamedTemporaryFile() as output:
        process = subprocess.Popen([*command, str(port)], cwd=cwd, env=environment, stdout=output, stderr=output)
        running = Server(f"http://127.0.0.1:{port}{base}", process, output)
        try:
            deadline = time.monotonic() + 120
            while not _listening(port, base):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{running.log}")
                time.sleep(0.05)
            yield running
        finally:
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()


def _listening(port: int, base: str) -> bool:
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("GET", f"{base}/_stcore/health")
            return connection.getresponse().status == 200
    except OSError:
        return False


@contextmanager
def chromium() -> Iterator[Browser]:
    """Chromium from PATH, or else Playwright's own."""
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


def become_host(page: Page, key: str) -> None:
    page.get_by_text(re.compile("I am the host|need the host key")).click()
    page.get_by_label("Host key", exact=True).fill(key)
    page.keyboard.press("Enter")


def settle(page: Page) -> None:
    """Wait until the script has finished and every chart is drawn."""
    page.wait_for_timeout(150)
    page.wait_for_function(
        """() => document.querySelector('[data-test-script-state="notRunning"] h1')
            && !document.querySelector('[data-testid="stSkeleton"]')
            && [...document.querySelectorAll('[data-testid="stVegaLiteChart"]')].every(c => c.querySelector('canvas'))
        """,
        timeout=60_000,
    )
    page.wait_for_timeout(150)


def open_every_page(page: Page, url: str) -> None:
    for path in PAGES:
        page.goto(f"{url}/{path}")
        settle(page)
        expect(page.locator(".nl-notice")).to_have_count(0)
