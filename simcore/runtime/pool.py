"""Worker processes for the pages and for jobs. Equal requests share a task, and one that nobody awaits is stopped."""

import threading
import time
from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from typing import Any, Self

from simcore.runtime.memory import Memory
from simcore.runtime.schedule import TRIAL, Role, Schedule, Slot, Task
from simcore.runtime.worker import Report, Worker, WorkerDied

MOST_DEATHS = 3  # of the workers that run one task
GRACE = 0.5  # seconds that an abandoned task runs on. It may finish, or be asked for by the page's next run


class Pool:
    """Each worker has a thread that waits on it. A function with a parameter called `progress` is given one."""

    def __init__(
        self,
        roles: Sequence[Role],
        context: Any,
        preload: Sequence[str] = (),
        memory: Memory[Future[Any]] | None = None,
    ) -> None:
        """`context` is one of multiprocessing's. Each worker imports the modules in `preload` when it starts."""
        self._context, self._preload, self._memory = context, preload, memory
        self._schedule = Schedule(roles)
        self._tasks: dict[Hashable, Task] = {}  # waiting or running
        self._workers: dict[Slot, Worker] = {}
        self._lock, self._closed = threading.Lock(), False
        self._wake = {slot: threading.Condition(self._lock) for slot in self._schedule.slots}
        self._threads = [threading.Thread(target=self._run_slot, args=[slot], daemon=True) for slot in self._wake]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._closed = True
            for wake in self._wake.values():
                wake.notify()
            workers = list(self._workers.values())
        for worker in workers:
            worker.kill()
        for thread in self._threads:
            thread.join()
        with self._lock:
            for task in self._tasks.values():
                task.future.cancel()

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def ask(self, task: Task, visitor: str) -> Task:
        """The task to await: this one, or the one that has its key already. `leave` it afterwards."""
        with self._lock:
            if task.remember and self._memory and (known := self._memory.get(task.key)):
                task.future = known
            elif self._closed:
                task.future.cancel()
            else:
                shared = self._tasks.setdefault(task.key, task)
                if shared is task:
                    self._schedule.waiting.append(task)
                shared.visitors.append(visitor)
                self._assign()
                return shared
        return task

    def leave(self, task: Task, visitor: str) -> None:
        with self._lock:
            if not task.future.done():
                task.visitors.remove(visitor)
                if not task.visitors and not task.running:
                    self._schedule.waiting.remove(task)
                    self._drop(task)

    def _assign(self) -> None:
        for slot in self._schedule.assign():
            self._wake[slot].notify()

    def _drop(self, task: Task) -> None:
        del self._tasks[task.key]
        task.future.cancel()

    def _run_slot(self, slot: Slot) -> None:
        while not self._closed:
            if slot.role.standby and slot not in self._workers:
                self._start_early(slot)
            with self._lock:
                self._wake[slot].wait_for(lambda: slot.task or self._closed, slot.role.idle_life)
                task = None if self._closed else slot.task
            outcome = self._run_task(slot, task) if task else None
            if outcome is None:
                self._stop_worker(slot)
            if task:
                with self._lock:
                    self._record(slot, task, outcome)
            del task, outcome  # an idle thread must not keep a large result alive
        self._stop_worker(slot)

    def _start_early(self, slot: Slot) -> None:
        try:
            self._worker(slot).await_ready()
        except WorkerDied:
            self._stop_worker(slot)  # the next task starts another, and its visitor is told if that dies too
        slot.starting = False

    def _worker(self, slot: Slot) -> Worker:
        if slot not in self._workers:
            worker = Worker(self._context, slot.role.niceness, self._preload)
            with self._lock:
                self._workers[slot] = worker
        return self._workers[slot]

    def _stop_worker(self, slot: Slot) -> None:
        with self._lock:
            worker, slot.starting = self._workers.pop(slot, None), slot.role.standby
        if worker:
            worker.kill()

    def _run_task(self, slot: Slot, task: Task) -> Report | None:
        """The task's result or error, or None if it was cut short."""
        wanted = started = time.monotonic()
        try:
            worker = self._worker(slot)
            for report in worker.call(task.function, task.arguments):
                if report.kind in ("result", "error"):
                    return report
                if report.kind == "progress":
                    task.share_done = report.value
                # The clock is cheaper to read than the CPU time, which cannot be ahead of it.
                if not task.long and time.monotonic() > started + TRIAL and worker.cpu_of_call() > TRIAL:
                    with self._lock:
                        self._schedule.found_long(task)
                        self._assign()
                if task.visitors:
                    wanted = time.monotonic()
                elif time.monotonic() > wanted + GRACE:
                    break
                if slot.evicted or self._closed:
                    break
        except WorkerDied:
            task.deaths += 1
        except Exception as error:  # the call or its result cannot be pickled
            return Report("error", error)
        return None

    def _record(self, slot: Slot, task: Task, outcome: Report | None) -> None:
        self._schedule.release(slot)
        if task.deaths >= MOST_DEATHS:
            outcome = Report("error", WorkerDied())
        if outcome:
            self._finish(task, outcome)
        elif task.visitors:
            task.share_done = 0
            self._schedule.waiting.append(task)
        else:
            self._drop(task)
        self._assign()

    def _finish(self, task: Task, outcome: Report) -> None:
        del self._tasks[task.key]
        if outcome.kind == "error":
            task.future.set_exception(outcome.value)
            return
        task.future.set_result(outcome.value)
        if not task.long:
            self._schedule.found_quick(task)
        if task.remember and self._memory:
            self._memory.put(task.key, task.future, outcome.size)
