"""Graph text in an address."""

import base64
import zlib

from simcore.core.inputs import InputError
from simcore.graphs.source import LARGEST_FILE, decode

LINK_PREFIX, LONGEST_LINK = "v1.", 7000  # servers and proxies commonly refuse addresses over 8 kB


def to_link(text: str) -> str | None:
    """The text, compressed to letters that survive any chat program. None if it is too long for an address."""
    packed = base64.urlsafe_b64encode(zlib.compress(text.encode(errors="replace"), 9)).decode().rstrip("=")
    return LINK_PREFIX + packed if len(packed) <= LONGEST_LINK else None


def from_link(text: str) -> str:
    """A link may also hold the graph's text as it is."""
    if not text.startswith(LINK_PREFIX):
        return text
    try:
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(base64.urlsafe_b64decode(text.removeprefix(LINK_PREFIX) + "=="), LARGEST_FILE)
        if unpacker.eof:
            return decode(content, "the link's graph")
    except (ValueError, zlib.error):
        pass
    raise InputError("the graph in it is damaged or cut short.")
