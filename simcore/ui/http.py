"""What the server does below Streamlit: it names each browser, notices a proxy, and compresses the scripts."""

import gzip
import mimetypes
import secrets
from functools import cache
from http import HTTPStatus
from pathlib import Path

import streamlit
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import cookie_parser
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from simcore.runtime.access import looks_proxied
from simcore.ui.host import ACCESS, SEAT_COOKIE

MONTH = 30 * 24 * 3600
PAGE_SERVED = (HTTPStatus.OK, HTTPStatus.NOT_MODIFIED)


def base_path() -> str:
    """The path that the server was told to serve under, such as "/lab". Empty at the root."""
    return f"/{streamlit.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


@cache
def _scripts() -> dict[str, Path]:
    """Streamlit's scripts and styles, by address. It sends them uncompressed, and their names change with them."""
    root = Path(streamlit.__file__).parent / "static"
    return {
        f"{base_path()}/{path.relative_to(root).as_posix()}": path
        for kind in ("js", "css")
        for path in root.glob(f"static/*/*.{kind}")
    }


@cache
def _compressed(path: Path) -> bytes:
    return gzip.compress(path.read_bytes(), 6)


class RequestFilter:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        ACCESS.proxied |= looks_proxied(headers, scope.get("http_version", "1.1"))

        if (
            scope["type"] == "http"
            and (path := _scripts().get(scope["path"]))
            and "gzip" in headers.get("accept-encoding", "")
        ):
            about = {
                "content-encoding": "gzip",
                "vary": "accept-encoding",
                "cache-control": "max-age=31536000, immutable",
            }
            response = Response(await run_in_threadpool(_compressed, path), 200, about, mimetypes.guess_type(path)[0])
            return await response(scope, receive, send)

        async def with_seat(message: Message) -> None:
            # With no Path, a browser keeps the cookie to the page's own folder, including any prefix that a proxy
            # hides from us. A redirect, such as from /lab to /lab/, may come from another folder, so it sets none.
            if message["type"] == "http.response.start" and message["status"] in PAGE_SERVED:
                cookie = f"{SEAT_COOKIE}={secrets.token_urlsafe(16)}; Max-Age={MONTH}; HttpOnly; SameSite=Lax"
                message["headers"] = [*message["headers"], (b"set-cookie", cookie.encode())]
            await send(message)

        new = "text/html" in headers.get("accept", "") and SEAT_COOKIE not in cookie_parser(headers.get("cookie", ""))
        await self.app(scope, receive, with_seat if new else send)


MIDDLEWARE = [Middleware(RequestFilter)]
