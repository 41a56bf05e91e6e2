"""The dashboard under a path: Streamlit's own base path, and a proxy that strips a prefix, as JupyterHub's does."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from simcore.ui.host import SEAT_COOKIE
from tests import harness

KEY = "a key for the test"


def relay(source, sink, change=bytes):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(change(data))
        sink.shutdown(socket.SHUT_WR)


@contextmanager
def stripping_proxy(server, prefix):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(server.url).port)) as upstream:
                threading.Thread(target=relay, args=[upstream, self.request], daemon=True).start()
                relay(self.request, upstream, lambda data: data.replace(f"GET {prefix}/".encode(), b"GET /"))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_address[1]}{prefix}"
        proxy.shutdown()


def seat_paths(page):
    return [cookie["path"] for cookie in page.context.cookies() if cookie["name"] == SEAT_COOKIE]


def use_the_room(page, url):
    """From the home page at `url`: the seat stays under that path, and names the host across a reload."""
    path = urlsplit(url).path
    assert seat_paths(page) == [path]
    script = page.locator("script[src]").first.evaluate("script => script.src")
    assert page.request.get(script).headers.get("content-encoding") == "gzip"

    page.get_by_role("link", name="Room", exact=True).first.click()
    harness.become_host(page, KEY)
    harness.settle(page)
    page.reload()
    expect(page.get_by_role("button", name="Open a round")).to_be_visible()
    assert seat_paths(page) == [path]


def test_under_a_base_path_the_seat_stays_there_and_scripts_are_compressed(visit, home):
    with harness.server(home, NUISANCE_LAB_HOST_KEY=KEY, STREAMLIT_SERVER_BASE_URL_PATH="class/lab") as server:
        use_the_room(page := visit(server.url), server.url)  # with no final slash, so by way of a redirect
        page.get_by_role("textbox", name="address").fill("192.0.2.7")
        page.get_by_role("button", name="Confirm the address").click()
        expect(page.locator(".nl-join b")).to_have_text(f"{server.url}/room".replace("127.0.0.1", "192.0.2.7"))
        assert seat_paths(visit(f"{server.url}/room")) == ["/class/lab"]


@pytest.mark.parametrize("user", ["a@b.org", "a%40b.org"])
def test_behind_a_hubs_proxy_the_seat_stays_with_its_user_and_the_link_names_them(visit, home, user):
    prefix = f"/user/{user}/proxy/8501"
    with harness.server(home, NUISANCE_LAB_HOST_KEY=KEY) as server, stripping_proxy(server, prefix) as url:
        use_the_room(page := visit(f"{url}/"), url)
        page.get_by_role("textbox", name="address").fill(f"https://hub.example.org{prefix}/")
        page.get_by_role("button", name="Confirm the address").click()
        expect(page.locator(".nl-join b")).to_have_text(f"https://hub.example.org{prefix}/room")


def test_a_page_from_the_browsers_cache_still_gets_a_seat(visit, server):
    page = visit(server.url)
    page.context.clear_cookies()
    page.reload()
    assert seat_paths(page) == ["/"]
