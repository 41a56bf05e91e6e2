"""A visitor who speaks Streamlit's websocket protocol as a browser does, without drawing anything."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from simcore.ui.host import SEAT_COOKIE

Query = Mapping[str, object]
Widgets = Mapping[str, str | bool]
KEPT_RUNS = 2  # a browser forgets a cached message that this many runs have not used


class Visitor:
    def __init__(self, socket: ClientConnection, page: str) -> None:
        self.socket, self.page, self.query, self.session = socket, page, "", ""
        self.cache: dict[str, tuple[int, ForwardMsg]] = {}
        self.runs, self.page_hash = 0, ""
        self.elements: list[Any] = []  # of the last run
        self.polls: dict[str, float] = {}  # fragments that the page asked to have rerun, and how often
        self.errors: list[str] = []

    def _labelled(self, label: str) -> Any:
        widgets = (getattr(element, element.WhichOneof("type")) for element in self.elements)
        return next(widget for widget in widgets if getattr(widget, "label", "") == label)

    def widget(self, label: str) -> str:
        return self._labelled(label).id

    async def prepare(self, label: str) -> str:
        """Press a download button, and return the path at which its file waits."""
        message = BackMsg()
        request = message.backend_operation_request
        request.session_id, request.deferred_file.file_id = self.session, self._labelled(label).deferred_file_id
        await self.socket.send(message.SerializeToString())
        async with asyncio.timeout(120):
            while not (answer := await self._receive()).HasField("backend_operation_response"):
                pass
        if problem := answer.backend_operation_response.error_msg:
            raise RuntimeError(problem)
        return answer.backend_operation_response.deferred_file.url

    async def _receive(self) -> ForwardMsg:
        return ForwardMsg.FromString(await self.socket.recv(decode=False))

    async def act(self, query: Query | None = None, widgets: Widgets | None = None, fragment: str = "") -> float:
        """`send`, and return the seconds until the run ends."""
        start = time.perf_counter()
        await self.send(query, widgets, fragment)
        async with asyncio.timeout(120):
            while not self._finished(await self._receive()):
                pass
        self.cache = {key: kept for key, kept in self.cache.items() if self.runs - kept[0] <= KEPT_RUNS}
        return time.perf_counter() - start

    async def send(self, query: Query | None = None, widgets: Widgets | None = None, fragment: str = "") -> None:
        """Ask for a view, or use widgets by id (True presses a button)."""
        message = BackMsg()
        state = message.rerun_script
        self.query = self.query if query is None else urlencode(query)
        state.query_string, state.page_name, state.fragment_id = self.query, self.page, fragment
        state.page_script_hash, state.is_auto_rerun = self.page_hash, bool(fragment)
        state.cached_message_hashes.extend(self.cache)
        for identity, value in (widgets or {}).items():
            kind: dict[str, Any] = {"string_value" if isinstance(value, str) else "trigger_value": value}
            state.widget_states.widgets.add(id=identity, **kind)
        self.runs += not fragment
        self.elements, self.polls = (self.elements, self.polls) if fragment else ([], {})
        await self.socket.send(message.SerializeToString())

    def _finished(self, message: ForwardMsg) -> bool:
        if message.ref_hash:
            message = self.cache[message.ref_hash][1]
        if message.metadata.cacheable:
            self.cache[message.hash] = self.runs, message
        kind = message.WhichOneof("type")
        if kind == "delta" and message.delta.HasField("new_element"):
            self.elements.append(element := message.delta.new_element)
            if element.HasField("exception") or 'role="alert"' in element.html.body:
                self.errors.append(element.exception.message or element.html.body)
        elif kind == "new_session":
            self.session = message.new_session.initialize.session_id
        elif kind == "navigation":
            self.page_hash = message.navigation.page_script_hash
        elif kind == "page_info_changed":
            self.query = message.page_info_changed.query_string
        elif kind == "auto_rerun":
            self.polls[message.auto_rerun.fragment_id] = message.auto_rerun.interval
        return kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN


def fetch(url: str, path: str) -> bytes:
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        connection.request("GET", path)
        if (response := connection.getresponse()).status != 200:
            raise RuntimeError(f"{path} gave {response.status}")
        return response.read()


@asynccontextmanager
async def visit(url: str, page: str, seat: str = "", **headers: str) -> AsyncIterator[Visitor]:
    headers["Cookie"] = f"{SEAT_COOKIE}={seat or secrets.token_urlsafe(16)}"
    address = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
    async with connect(
        address,
        additional_headers=headers,
        max_size=None,
        max_queue=None,
        open_timeout=120,
        proxy=None,
        ping_interval=None,
    ) as socket:
        yield Visitor(socket, page)


async def admit(url: str, seat: str, key: str) -> None:
    """Make the browser with this seat the host's."""
    async with visit(url, "room", seat) as visitor:
        await visitor.act({})
        await visitor.act(widgets={visitor.widget("Host key"): key})
