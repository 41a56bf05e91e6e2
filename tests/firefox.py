"""The system's Firefox, over WebDriver BiDi. Playwright needs a build of its own."""

import itertools
import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from websockets.sync.client import ClientConnection, connect

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
OFFLINE = 'user_pref("network.dns.disabled", true);\nuser_pref("security.sandbox.warn_unprivileged_namespaces", false);'


class Tab:
    """With the few methods of Playwright's Page that a test of both browsers needs."""

    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.numbers = socket, itertools.count(1)
        self.requests: list[str] = []
        self.errors: list[str] = []
        self._call("session.new", capabilities={})
        self.context = self._call("browsingContext.create", type="tab")["context"]
        self._call("session.subscribe", events=["network.beforeRequestSent", "log.entryAdded"], contexts=[self.context])

    def _call(self, method: str, **parameters: object) -> Any:
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self.socket.recv(timeout=120))).get("id") != number:
            if message["method"] == "network.beforeRequestSent":
                self.requests.append(message["params"]["request"]["url"])
            elif message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        if message["type"] == "error":
            raise RuntimeError(message["message"])
        return message["result"]

    def set_viewport_size(self, size: dict[str, int]) -> None:
        self._call("browsingContext.setViewport", context=self.context, viewport=size)

    def add_init_script(self, path: Path) -> None:
        self._call("script.addPreloadScript", functionDeclaration=f"() => {{{path.read_text('utf-8')}}}")

    def goto(self, address: str) -> None:
        self._call("browsingContext.navigate", context=self.context, url=address, wait="complete")

    def evaluate(self, expression: str) -> Any:
        script = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        answer = self._call("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True)
        if answer["type"] == "exception":
            raise RuntimeError(answer["exceptionDetails"]["text"])
        return json.loads(answer["result"]["value"])


@contextmanager
def firefox() -> Iterator[Tab]:
    assert PROGRAM
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        Path(profile, "user.js").write_text(OFFLINE)
        command = [PROGRAM, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert process.stderr
                address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
                with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                    yield Tab(socket)
            finally:
                process.terminate()
