"""Say where the dashboard is, and open it in a browser. Streamlit opens one for a plain script, but not for st.App."""

import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

import streamlit as st

from simcore.runtime.folders import address_file, in_container
from simcore.ui.http import base_path

Lifespan = Callable[[object], AbstractAsyncContextManager[None]]


def own_url() -> str:
    """The dashboard's address for a browser on this machine."""
    address = st.get_option("server.address") or "0.0.0.0"
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    if ":" in host:
        host = f"[{host}]"
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{host}:{st.get_option('server.port')}{base_path()}/"


def announced(lifespan: Lifespan) -> Lifespan:
    """The server's socket is listening before its lifespan starts, so it answers as soon as `lifespan` has started."""

    @asynccontextmanager
    async def announcing(app: object) -> AsyncIterator[None]:
        url, started = own_url(), threading.Event()

        def open_browser() -> None:
            started.wait()
            webbrowser.open(url)

        print(f"Nuisance Lab is starting at {url}", file=sys.stderr, flush=True)
        if in_container():
            address_file().write_text(url, "utf-8")
        if not st.get_option("server.headless"):  # which is the default on Linux with no display
            # Started first, or the browser would inherit the one core that the server may then keep to.
            threading.Thread(target=open_browser, daemon=True).start()
        async with lifespan(app):
            started.set()
            yield

    return announcing
