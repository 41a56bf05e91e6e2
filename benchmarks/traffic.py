"""Bytes on the wire for a first visit and for a click, counted by a relay between Chromium and the server."""

import contextlib
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator

from playwright.sync_api import Browser

from benchmarks.browser import HERE, PLAIN, PLAIN_OPTIONS
from benchmarks.timing import report
from simcore.runtime.folders import home
from tests import harness


@contextlib.contextmanager
def relay(url: str) -> Iterator[tuple[str, list[int]]]:
    """A second address for a loopback server, and the sizes of all that the server sends through it."""
    sizes: list[int] = []

    def pump(source: socket.socket, sink: socket.socket, counted: list[int]) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                counted.append(len(data))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as upstream:
                threading.Thread(target=pump, args=(self.request, upstream, []), daemon=True).start()
                pump(upstream, self.request, sizes)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}", sizes
        server.shutdown()


def kilobytes(browser: Browser, url: str, path: str, clicks: bool = True) -> dict[str, float]:
    with relay(url) as (address, sizes), browser.new_context() as context:
        page, found = context.new_page(), {}

        def count(name: str, action: Callable[[], object]) -> None:
            sizes.clear()
            action()
            harness.settle(page)
            page.wait_for_timeout(1200)
            found[name] = sum(sizes) / 1000

        count("first visit", lambda: page.goto(f"{address}/{path}"))
        if clicks:
            count("click", page.locator("label", has_text="U → Z").first.click)
            if path:
                page.get_by_text("Settings", exact=True).click()
            page.get_by_role("spinbutton", name="Seed").fill("77")
            count("new seed", lambda: page.keyboard.press("Enter"))
    return found


def main() -> None:
    with harness.chromium() as browser:
        with harness.server(home(), PLAIN + PLAIN_OPTIONS, cwd=HERE) as plain:
            baseline = kilobytes(browser, plain.url, "")
        with harness.server(home(), NUISANCE_LAB_HOST_KEY="for the benchmark") as server:
            for name, size in kilobytes(browser, server.url, "table2").items():
                report(f"/table2, {name}", size, " kB", f"plain page: {baseline[name]:,.0f} kB")
            report(
                "/room, a student's first visit", kilobytes(browser, server.url, "room", False)["first visit"], " kB"
            )
