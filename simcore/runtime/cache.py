"""A size-bounded disk cache of result tables. Whatever goes wrong with it costs only time."""

import functools
import hashlib
import logging
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import diskcache
import numpy as np
import pyarrow as pa
import scipy

from simcore.core.export import as_bytes
from simcore.runtime.folders import PACKAGE, home

SIZE_LIMIT = 256 * 2**20

log = logging.getLogger(__name__)


def _modified(paths: Iterable[Path]) -> dict[Path, int]:
    """When each file that still exists was last written."""
    times = {}
    for path in paths:
        with suppress(OSError):
            times[path] = path.stat().st_mtime_ns
    return times


# As this process found them. They include templates, and any data that a lesson keeps in its folder.
SOURCES = _modified(
    path
    for path in PACKAGE.rglob("*")
    if path.is_file() and "__pycache__" not in path.parts and path.parent.name != "web"
)


class BytesOnly(diskcache.Disk):
    """diskcache unpickles by default, which would let whoever can write to the folder run code."""

    def get(self, key: Any, raw: bool) -> Any:
        if not raw:
            raise ValueError("The cache holds a pickled key.")
        return super().get(key, raw)

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        if mode == diskcache.core.MODE_PICKLE:
            raise ValueError("The cache holds a pickled value.")
        return super().fetch(mode, filename, value, read)


def cached(request: object, compute: Callable[[], pa.Table], label: str = "") -> pa.Table:
    """The table stored for `request`, whose repr must state every setting, or else `compute()`.

    `label` tells apart the tables that are made from one request.
    """
    if not _versioned(type(request)):
        return compute()
    folder = home() / "results"
    key = hashlib.sha256(f"{code_version()} {label} {request!r}".encode()).hexdigest()
    with _ignoring_faults(folder):
        stored = _open(folder).get(key)
        if stored and stored[:32] == _checksum(key, stored[32:]):
            return pa.ipc.open_stream(stored[32:]).read_all()
    table = compute()
    with _ignoring_faults(folder):
        payload = as_bytes(table)
        _open(folder).set(key, _checksum(key, payload) + payload)
    return table


def _versioned(kind: type) -> bool:
    """Whether `code_version` vouches for the code that would run.

    It cannot for a user's subclass, whose results may depend on any code at all, nor once our own files have been
    edited under a running process, which may or may not have reloaded them.
    """
    file = getattr(sys.modules.get(kind.__module__), "__file__", "")
    ours = kind.__module__ == "builtins" or Path(file or "").resolve() in SOURCES
    return ours and _modified(SOURCES) == SOURCES


@functools.cache
def code_version() -> str:
    """Changes with any of our source, and with the libraries that produce the numbers."""
    digest = hashlib.sha256(f"{np.__version__} {scipy.__version__} {version('scikit-learn')}".encode())
    for path in sorted(SOURCES):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _checksum(key: str, payload: bytes) -> bytes:
    """Damaged bytes can still be a valid table, of wrong numbers."""
    return hashlib.sha256(key.encode() + payload).digest()


@functools.lru_cache(maxsize=1)
def _open(folder: Path) -> diskcache.Cache:
    return diskcache.Cache(
        folder,
        timeout=0.1,
        disk=BytesOnly,
        size_limit=SIZE_LIMIT,
        eviction_policy="least-recently-used",
        sqlite_mmap_size=0,  # a mapped file that is cut short would end the process
        sqlite_synchronous=0,  # the checksum catches what a power cut leaves
    )


@contextmanager
def _ignoring_faults(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.debug("Going on without the cache in %s", folder, exc_info=True)
        if type(error) is sqlite3.DatabaseError:  # corrupt, as opposed to busy, full or read-only: start again
            _open.cache_clear()
            shutil.rmtree(folder, ignore_errors=True)
