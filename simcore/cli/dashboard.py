"""Start the dashboard."""

import socket

import click

from simcore.access import Access
from simcore.folders import DASHBOARD
from simcore.inputs import InputError, Whole, quote

USUAL_PORTS = range(8501, 8601)


def serve(address: str, port: str | None) -> None:
    chosen = _free_port(address, USUAL_PORTS if port is None else [Whole("the port", 1, 65535)(port)])
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    click.echo(f"Nuisance Lab is starting at http://{f'[{host}]' if ':' in host else host}:{chosen}", err=True)

    Access()  # refuses a weak key before the server starts

    from streamlit.web.cli import main as streamlit

    options = [f"--server.address={address}", f"--server.port={chosen}", "--logger.hideWelcomeMessage=true"]
    streamlit(["run", str(DASHBOARD / "app.py"), *options], standalone_mode=False)


def _free_port(address: str, ports: range | list[int]) -> int:
    if not address.strip():
        raise InputError("The address is empty. Use 127.0.0.1 for this machine alone, or 0.0.0.0 for its network.")
    for port in ports:
        try:
            socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
            return port
        except (OSError, TypeError) as error:
            reason = str(getattr(error, "strerror", error)).split(" (")[0]
    raise InputError(f"Cannot listen on {quote(address)}, port {ports[0]}: {reason}. Try another --address or --port.")
