"""Work for a pool under test, whose length the test controls. It imports little, because each worker loads it."""

import os
import struct
import time
from multiprocessing.connection import Connection
from pathlib import Path

import psutil


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def gone(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(alive, processes))


class Gate:
    """A task that works until the test opens the gate, and notes each process that starts it."""

    def __init__(self, folder, spins=False):
        self.folder, self.spins = Path(folder), spins
        self.folder.mkdir(exist_ok=True)

    def __call__(self, progress):
        (self.folder / f"{os.getpid()}.pid").touch()
        while not (self.folder / "open").exists():
            progress(0.25)
            if not self.spins:
                time.sleep(0.01)
        return os.getpid()

    def open(self):
        (self.folder / "open").touch()

    def starts(self):
        return [int(path.stem) for path in self.folder.glob("*.pid")]

    def process(self):
        return psutil.Process(until(self.starts)[0])


def die_while_sending(mark):
    """The first time, the worker dies when half of its answer is in the pipe."""

    def send_half(pipe, answer):
        os.write(pipe.fileno(), struct.pack("!i", len(answer)) + answer[: len(answer) // 2])
        psutil.Process().kill()

    if not mark.exists():
        mark.touch()
        Connection.send_bytes = send_half
    return bytes(50_000)


def die():
    psutil.Process().kill()
