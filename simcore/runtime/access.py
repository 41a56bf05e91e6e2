"""Who is the host. On loopback it is the one user; once anyone else can reach the server, it takes the key."""

import hmac
import ipaddress
import os
import secrets
import socket
from collections.abc import Mapping
from urllib.parse import urlsplit

from simcore.core.inputs import InputError

KEY_VARIABLE = "NUISANCE_LAB_HOST_KEY"
SHORTEST_KEY = 8
PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


def numeric_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """Also reads the short forms that browsers accept, such as 127.1."""
    try:
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str | None) -> bool:
    name = (host or "").lower().removesuffix(".")
    address = numeric_address(name)
    return address.is_loopback if address else name == "localhost" or name.endswith(".localhost")


def looks_proxied(headers: Mapping[str, str], http_version: str) -> bool:
    """Whether a request that arrived over loopback came from further away. Header names are in lower case."""
    try:
        hosts = [urlsplit(f"//{headers.get('host', '')}").hostname]
        hosts += [urlsplit(headers["origin"]).hostname] if "origin" in headers else []
    except ValueError:
        return True
    return http_version == "1.0" or any(name in headers for name in PROXY_HEADERS) or not all(map(is_loopback, hosts))


class Access:
    def __init__(self) -> None:
        self.chosen = os.environ.get(KEY_VARIABLE, "").strip()
        if 0 < len(self.chosen) < SHORTEST_KEY:
            raise InputError(f"{KEY_VARIABLE} must have at least {SHORTEST_KEY} characters.")
        self.key = self.chosen or "-".join(secrets.token_hex(2) for _ in range(4))
        self.proxied = False  # never reset: once one request has come through a proxy, later ones may be hiding that
        self.hosts: set[str] = set()

    def announcement(self) -> str:
        key = f"set by {KEY_VARIABLE}" if self.chosen else self.key
        return f"Host key: {key}  (asked for when other machines can reach this server)"

    def shared(self, address: str | None) -> bool:
        """`address` is the one that the server listens on."""
        return bool(self.chosen) or self.proxied or not is_loopback(address)

    def admit(self, seat: str, typed: str) -> bool:
        typed = typed.strip() if self.chosen else typed.strip().lower()
        right = bool(seat) and hmac.compare_digest(typed.encode(errors="replace"), self.key.encode(errors="replace"))
        if right:
            self.hosts.add(seat)
        return right
