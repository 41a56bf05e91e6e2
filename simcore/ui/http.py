"""What the server does below Streamlit: it names each browser, notices a proxy, and serves the scripts."""

import gzip
import mimetypes
import secrets
from functools import cache
from pathlib import Path

import streamlit as st
from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import cookie_parser
from starlette.responses import FileResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from simcore.render.html import asset, macros
from simcore.runtime.access import looks_proxied
from simcore.ui.adjustments import STATIC
from simcore.ui.host import ACCESS, SEAT_COOKIE

MONTH = 30 * 24 * 3600
STYLES = [f"render/web/{name}.css" for name in ("lesson", "screen", "questions")]
STYLES += [f"ui/web/{name}.css" for name in ("streamlit", "page", "editor")]
SCRIPTS = ("address", "connection", "downloads", "refusals")  # a click is held by connection.js first
INDEX = STATIC / "index.html"
INDEX_TAG = FileResponse(INDEX, stat_result=INDEX.stat()).headers["etag"]


def base_path() -> str:
    """The path that the server was told to serve under, such as "/lab". Empty at the root."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


@cache
def _scripts() -> dict[str, Path]:
    """Streamlit's scripts and styles, by address. It sends them uncompressed, and their names change with them."""
    return {
        f"{base_path()}/{path.relative_to(STATIC).as_posix()}": path
        for kind in ("js", "css")
        for path in STATIC.glob(f"static/*/*.{kind}")
    }


def _page() -> bytes:
    """With our style and scripts. Every run would send them again, and the first would send them too late."""
    scripts = [Markup(asset(f"ui/web/{name}.js")) for name in SCRIPTS]
    ours = macros("ui/web/head.html").once(Markup("".join(map(asset, STYLES))), scripts)
    return INDEX.read_text("utf-8").replace("<body>", "<body>" + str(ours)).encode()


@cache
def _content(path: Path, compressed: bool) -> bytes:
    content = _page() if path == INDEX else path.read_bytes()
    return gzip.compress(content, 6) if compressed else content


class RequestFilter:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        ACCESS.proxied |= looks_proxied(headers, scope.get("http_version", "1.1"))

        compressed = "gzip" in headers.get("accept-encoding", "")

        async def serve(path: Path, about: dict[str, str]) -> None:
            about |= {"vary": "accept-encoding"} | ({"content-encoding": "gzip"} if compressed else {})
            content = await run_in_threadpool(_content, path, compressed)
            await Response(content, 200, about, mimetypes.guess_type(path)[0])(scope, receive, send)

        if scope["type"] == "http" and (script := _scripts().get(scope["path"])):
            return await serve(script, {"cache-control": "max-age=31536000, immutable"})

        is_page = False

        async def unless_page(message: Message) -> None:
            """Streamlit decides which addresses are pages, and answers each with the same file."""
            nonlocal is_page
            if message["type"] == "http.response.start":
                is_page = Headers(raw=message["headers"]).get("etag") == INDEX_TAG
            if not is_page:
                await send(message)

        await self.app(scope, receive, unless_page if scope["type"] == "http" else send)
        if is_page:
            about = {"cache-control": "no-cache"}
            if SEAT_COOKIE not in cookie_parser(headers.get("cookie", "")):
                # With no Path, a browser keeps it to the page's own folder, including a prefix that a proxy hides.
                seat = secrets.token_urlsafe(16)
                about["set-cookie"] = f"{SEAT_COOKIE}={seat}; Max-Age={MONTH}; HttpOnly; SameSite=Lax"
            await serve(INDEX, about)


MIDDLEWARE = [Middleware(RequestFilter)]
