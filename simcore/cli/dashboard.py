"""Start the dashboard."""

import errno
import os
import socket
import sys
from pathlib import Path

from simcore.core.inputs import InputError, Whole, quote
from simcore.runtime.access import Access
from simcore.runtime.folders import DASHBOARD, in_container
from simcore.teaching.catalogue import SERVED

USUAL_PORTS = range(8501, 8601)
WILDCARDS, LOOPBACKS = ("0.0.0.0", "::"), ("127.0.0.1", "::1")


def use_lessons(place: str) -> None:
    """For this process, and for those that it starts."""
    folder = Path(place).expanduser()
    if not place or not folder.is_dir():
        raise InputError(f"{quote(place)} is not a folder. Name the one that holds your lesson files.")
    os.environ[SERVED] = str(folder.absolute())


def serve(address: str | None, port: str | None) -> None:
    if place := os.environ.get(SERVED):
        use_lessons(place)
    if address is None:
        address = "0.0.0.0" if in_container() else "127.0.0.1"  # a published port cannot reach a container's loopback
    chosen = _free_port(address, USUAL_PORTS if port is None else [Whole("the port", 1, 65535)(port)])
    Access()  # refuses a weak key before the server starts

    from streamlit.web.cli import main as streamlit

    options = [f"--server.address={address}", f"--server.port={chosen}"]
    streamlit(["run", str(DASHBOARD / "app.py"), *options], standalone_mode=False)


def _free_port(address: str, ports: range | list[int]) -> int:
    if not address.strip():
        raise InputError("The address is empty. Use 127.0.0.1 for this machine alone, or 0.0.0.0 for its network.")
    for port in ports:
        try:
            _try_binding(address, port)
            _check_overlapping(address, port)
            return port
        except (OSError, TypeError) as error:
            reason = getattr(error, "strerror", None) or str(error)
    raise InputError(f"Cannot listen on {quote(address)}, port {ports[0]}: {reason}. Try another --address or --port.")


def _check_overlapping(address: str, port: int) -> None:
    """macOS and Windows let a wildcard and a single address share a port, and then one server hides the other."""
    if sys.platform == "linux":  # where the first bind would have failed
        return
    for other in WILDCARDS + LOOPBACKS if address in WILDCARDS else WILDCARDS:
        try:
            _try_binding(other, port)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:  # and not, say, a machine with no IPv6
                raise


def _try_binding(address: str, port: int) -> None:
    """Bind as the server will, but never listen: on a wildcard, that would make a firewall ask for permission."""
    with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
        if os.name == "posix":  # so that the last run's closing connections do not count
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((address, port))
