"""Which task runs next, and on which worker. These are only the rules: `pool` has the threads and the processes."""

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal

HOST = "the host"  # the visitor who goes first
TRIAL = 1.0  # seconds of CPU, after which a task is known to be long. The usual hard case needs most of it

# A doubtful task has not had its trial yet, but its caller called it slow, or the last of its kind was long.
Length = Literal["quick", "doubtful", "long"]


@dataclass(frozen=True)
class Role:
    """What one worker is for. Every worker also takes the host's tasks, unless they are too long for it."""

    takes: tuple[Length, ...]
    niceness: int = 0
    host_only: bool = False
    idle_life: float | None = None  # seconds without work after which its process ends, to free its memory
    standby: bool = False  # its process is started before it is needed


@dataclass(eq=False)
class Task:
    function: Callable[..., Any]
    arguments: Sequence[Any]
    key: Hashable
    slow: bool = False  # the caller's guess
    remember: bool = False
    visitors: list[str] = field(default_factory=list)  # one entry for each request that awaits it
    future: Future[Any] = field(default_factory=Future)
    long: bool = False
    running: bool = False
    share_done: float = 0
    deaths: int = 0

    @property
    def kind(self) -> tuple[str, bool]:
        function = getattr(self.function, "func", self.function)  # inside a partial
        return f"{function.__module__}.{getattr(function, '__qualname__', '')}", self.slow


@dataclass(eq=False)
class Slot:
    role: Role
    task: Task | None = None
    starting: bool = False
    evicted: bool = False  # its task must go back in line


class Schedule:
    """The host goes first, then tasks that look quick, and visitors take turns. Not thread-safe."""

    def __init__(self, roles: Sequence[Role]) -> None:
        """A task goes to the first of the roles that is free for it."""
        self.slots = [Slot(role) for role in roles]
        self.waiting: list[Task] = []
        self._lately_long: set[tuple[str, bool]] = set()

    def assign(self) -> list[Slot]:
        """Give waiting tasks to free slots, which it returns, and evict long tasks that are in a shorter one's way."""
        given = []
        free = sorted((slot for slot in self.slots if slot.task is None), key=lambda slot: slot.starting)
        evictable = [slot for slot in self.slots if slot.task and slot.task.long and "long" not in slot.role.takes]
        evictable.sort(key=lambda slot: (not slot.evicted, slot.task is not None and HOST in slot.task.visitors))
        for task in sorted(self.waiting, key=self._rank):
            if not free and not evictable:
                break
            if slot := next((slot for slot in free if self._suits(slot.role, task)), None):
                free.remove(slot)
                self.waiting.remove(task)
                slot.task, task.running = task, True
                given.append(slot)
            elif slot := next((slot for slot in evictable if self._suits(slot.role, task)), None):
                evictable.remove(slot)
                slot.evicted = True
        return given

    def found_long(self, task: Task) -> None:
        task.long = True
        self._lately_long.add(task.kind)

    def found_quick(self, task: Task) -> None:
        self._lately_long.discard(task.kind)

    def release(self, slot: Slot) -> None:
        """Free the slot. Its visitors have had their turn, so their other tasks go to the back."""
        if task := slot.task:
            task.running = False
            self.waiting.sort(key=lambda other: set(other.visitors) <= set(task.visitors))
        slot.task, slot.evicted = None, False

    def _length(self, task: Task) -> Length:
        if task.long:
            return "long"
        return "doubtful" if task.slow or task.kind in self._lately_long else "quick"

    def _rank(self, task: Task) -> tuple[bool, ...]:
        return HOST not in task.visitors, task.long, task.kind in self._lately_long, task.slow

    def _suits(self, role: Role, task: Task) -> bool:
        if HOST in task.visitors:
            return not task.long or "long" in role.takes
        if role.host_only or self._length(task) not in role.takes:
            return False
        # Nothing is evicted from a worker for long tasks, so a visitor may hold only one of them.
        return "long" not in role.takes or not set(task.visitors) <= self._holding_long_workers()

    def _holding_long_workers(self) -> set[str]:
        held = (slot.task for slot in self.slots if slot.task and "long" in slot.role.takes)
        return {visitor for task in held for visitor in task.visitors}
