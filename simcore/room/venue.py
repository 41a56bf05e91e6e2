"""Where the server is: the link that students can reach, and whether its results will last."""

import os
import re
import unicodedata
from pathlib import Path
from urllib.parse import urlsplit

from simcore.core.inputs import InputError, quote
from simcore.runtime.access import is_loopback, numeric_address
from simcore.runtime.folders import home, in_container

URL_PATH = re.compile(r"([\w/.~!$&'()*+,;=:@-]|%[0-9A-Fa-f]{2})*")  # RFC 3986, section 3.3, with any alphabet


def join_link(typed: str, port: int | None, base: str = "") -> str:
    """The room's link from an address as a host types it.

    A bare address gets the `port` of the host's own browser, and one with no path gets the server's `base` path.
    """
    text = unicodedata.normalize("NFKC", typed).strip()
    bare = "://" not in text
    if text.count(":") > 1 and numeric_address(text):
        text = f"[{text}]"
    try:
        parts = urlsplit(f"http://{text}" if bare else text)
        host, port = parts.hostname or "", parts.port or (port if bare else None)
    except ValueError:
        parts, host = urlsplit(""), ""
    address = numeric_address(host)
    if is_loopback(host) or (address and address.is_unspecified):
        raise InputError(f"{quote(host)} means “this device”, so a student's phone would look for the room on itself.")
    named = re.fullmatch(r"[\w.-]+", host) and not re.fullmatch(r"[\d.]+", host)
    good_host = named or str(address) == host
    if parts.scheme not in ("http", "https") or parts.username or len(text) > 200 or not good_host:
        raise InputError(
            f"{quote(typed)} is not an address. It should look like 192.168.1.20, or https://lab.example.org."
        )
    path = "" if bare and re.fullmatch(r"/\d+", parts.path) else parts.path.rstrip("/").removesuffix("/room")
    if not URL_PATH.fullmatch(path):
        raise InputError(f"The path {quote(path)} has characters that a link cannot hold.")
    server = (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")
    return f"{parts.scheme}://{server}{path or base}/room"


def results_will_vanish(mounts: Path = Path("/proc/self/mountinfo")) -> bool:
    """In our container: whether the run-time folder is neither a named volume nor a folder of the host's."""
    if not in_container():
        return False
    lines = os.fsdecode(mounts.read_bytes()).splitlines()
    sources = [fields[3] for fields in map(str.split, lines) if fields[4] == str(home())]
    return not sources or bool(re.search(r"/[0-9a-f]{64}(/_data)?$", sources[-1]))
