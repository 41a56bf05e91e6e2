"""What differs on Windows, on macOS and in a container, imitated so that it runs anywhere."""

import ast
import errno
import io
import socket
import subprocess
import sys

import pytest
import streamlit.web.cli

from simcore.cli import command, main
from simcore.stan import toolchain
from tests.support import ROOT, run_command

GRAPH = (
    'dag { "Größe" [exposure]; "体重" [outcome]; Z [adjusted]; U [latent]; Z -> "Größe" -> "体重"; Z <- U -> "体重" }'
)


def redirected(monkeypatch, arguments, **stream):
    """The exit status, and the bytes of standard output and standard error."""
    piped = io.BytesIO(GRAPH.encode())
    piped.name = "<stdin>"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped, **stream))
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), write_through=True, **stream))
    return main(arguments), sys.stdout.buffer.getvalue(), sys.stderr.buffer.getvalue()


@pytest.mark.parametrize(
    "line",
    [
        *(f"{name} --help" for name in command.commands),
        *(f"dag - --replicates 5 --format {form}" for form in ("table", "csv", "json")),
        "exercises table2 --seed 1 --format csv",
        "table2 --n →",
    ],
)
def test_redirected_output_is_the_same_bytes_on_windows(monkeypatch, line):
    on_linux = redirected(monkeypatch, line.split(), encoding="utf-8", newline="\n")
    assert redirected(monkeypatch, line.split(), encoding="cp1252", newline="\r\n") == on_linux
    assert on_linux[0] == (2 if "→" in line else 0)


def test_an_argument_that_is_not_text_is_still_named_in_the_refusal(monkeypatch):
    status, _, err = redirected(monkeypatch, ["table2", "--caf\udce9"], encoding="utf-8", errors="backslashreplace")
    assert status == 2
    assert b"--caf" in err


def test_no_text_file_is_left_to_the_systems_encoding():
    place_of_encoding = {"read_text": 0, "write_text": 1, "open": 3}
    for path in [*(ROOT / "simcore").rglob("*.py"), *(ROOT / "pages").glob("*.py")]:
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            match call:
                case ast.Call(ast.Attribute(attr="read_text" | "write_text" as name) | ast.Name("open" as name)):
                    named = any(keyword.arg == "encoding" for keyword in call.keywords)
                    assert named or len(call.args) > place_of_encoding[name], f"{path}:{call.lineno}"


@pytest.fixture
def listens_on(monkeypatch):
    """Runs the command up to the server's start, and gives the address and the port that it chose."""

    def start(*arguments):
        options = []
        monkeypatch.setattr(streamlit.web.cli, "main", lambda given, **_: options.extend(given))
        assert main(arguments) == 0
        chosen = dict(option.split("=") for option in options if "=" in option)
        return chosen["--server.address"], int(chosen["--server.port"])

    return start


@pytest.fixture
def taken(monkeypatch):
    """Sockets as on macOS, where a bind fails only on the very same address. Add (address, port) to take one."""
    pairs = set()

    class BsdSocket(socket.socket):
        def bind(self, pair):
            if pair in pairs:
                raise OSError(errno.EADDRINUSE, "Address already in use")

        def listen(self, *backlog):
            pass

    monkeypatch.setattr(socket, "socket", BsdSocket)
    monkeypatch.setattr(sys, "platform", "darwin")
    return pairs


@pytest.mark.parametrize(
    ("ours", "theirs", "port"),
    [
        ("127.0.0.1", "127.0.0.1", 8502),
        ("127.0.0.1", "0.0.0.0", 8502),
        ("127.0.0.1", "::", 8502),
        ("0.0.0.0", "127.0.0.1", 8502),
        ("::", "::1", 8502),
        ("192.0.2.7", "0.0.0.0", 8502),
        ("192.0.2.7", "127.0.0.1", 8501),
    ],
)
def test_a_port_is_taken_if_a_server_on_an_overlapping_address_has_it(taken, listens_on, ours, theirs, port):
    taken.add((theirs, 8501))
    assert listens_on("--address", ours) == (ours, port)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a second loopback address")
def test_a_server_on_an_unrelated_address_leaves_the_port_free(listens_on):
    with socket.create_server(("127.0.0.2", 0)) as other:
        port = other.getsockname()[1]
        assert listens_on("--port", str(port)) == ("127.0.0.1", port)


def test_only_the_container_listens_on_every_address_unasked(taken, listens_on, monkeypatch):
    assert listens_on("--port", "9000") == ("127.0.0.1", 9000)
    monkeypatch.setenv("NUISANCE_LAB_CONTAINER", "1")
    assert listens_on("--port", "9000") == ("0.0.0.0", 9000)
    assert listens_on("--address", "127.0.0.1") == ("127.0.0.1", 8501)


@pytest.mark.parametrize("has_tools", [False, True])
def test_a_mac_is_told_of_xcodes_tools_before_stan_is_fetched(capsys, monkeypatch, tmp_path, has_tools):
    built = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("NUISANCE_LAB_STAN", str(tmp_path))
    monkeypatch.setattr(subprocess, "call", lambda *_, **__: 0 if has_tools else 1)
    monkeypatch.setattr(toolchain, "_build", lambda program, say: built.append(program))
    status, _, err = run_command(capsys, "install-stan")
    assert (status, built) == ((0, ["fast"]) if has_tools else (1, []))
    assert ("xcode-select --install" in err) != has_tools
