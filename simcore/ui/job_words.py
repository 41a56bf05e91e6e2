"""What a page says about a job: what it is, how far it has come, and how long it will take."""

import time
from collections.abc import Mapping
from itertools import takewhile

from simcore.runtime.jobs.request import Request
from simcore.runtime.jobs.store import Job
from simcore.teaching.wording import counted, duration

START_UP = 2.0  # seconds for the workers to load


def record(job: Job) -> str:
    """Two lines that tell a stored job from the others."""
    started = time.strftime("%d %b %Y, %H:%M", time.localtime(job.created))
    return f"{job.request.description}\n{started} · {job.state} · {counted(job.done, 'fit')}"


def _work_left(job: Job) -> float:
    return (job.request.total - job.done) * job.request.seconds_per_fit


def cost(request: Request, jobs: list[Job], workers: int) -> str:
    """For a job that might be started. It changes only with the jobs' states, so has no time while one is active.

    That time follows the last job of its type that ran long enough to tell, or else a typical machine.
    """
    fits, own = counted(request.total, "fit"), next((job for job in jobs if job.id == request.id), None)
    if own:
        fits += ", " + {"done": "already run", "queued": "waiting"}.get(own.state, own.state)
        if own.active or own.state == "done":
            return fits
    if ahead := sum(job.active for job in jobs):
        return f"{fits}, after {counted(ahead, 'other job')}"
    alike = (job for job in jobs if type(job.request) is type(request))
    last = next((job for job in alike if job.done >= 20 and job.seconds > 2 * START_UP), None)
    slowness = (last.seconds - START_UP) / (last.done * last.request.seconds_per_fit) if last else 1 / workers
    work = _work_left(own) if own else request.total * request.seconds_per_fit
    return f"{fits}, about {duration(START_UP + work * slowness)}"


def status(job: Job, waiting: list[Job], paces: Mapping[str, float]) -> str:
    """`waiting` has the active jobs in their turn, and `paces` the recent fits a second of those that are running."""
    count = f"{job.done:,} of {counted(job.request.total, 'fit')}"
    if job.state == "running":
        return f"Running: {count}. {_outlook([job], paces)}".strip()
    if job.state == "queued":
        return _queued(job, count, waiting, paces)
    return {
        "done": f"Finished: {counted(job.done, 'fit')} in {duration(job.seconds)}.",
        "cancelled": f"Cancelled, keeping {count}.",
        "failed": f"Failed, keeping {count}.",
    }[job.state]


def _queued(job: Job, count: str, waiting: list[Job], paces: Mapping[str, float]) -> str:
    earlier = list(takewhile(lambda other: other.id != job.id, waiting))
    ahead = [other for other in waiting if other.id != job.id and (other.state == "running" or other in earlier)]
    turn = f"behind {counted(len(ahead), 'job')}" if ahead else "to start"
    return f"Waiting {turn}, with {count}. {_outlook([*ahead, job], paces)}".strip()


def _outlook(line: list[Job], paces: Mapping[str, float]) -> str:
    """When the last job in the line will finish, if all go at the pace of those that are running."""
    running = [job for job in line if job.state == "running"]
    if not running or any(job.id not in paces for job in running):
        return ""
    if any(paces[job.id] == 0 for job in running):
        return "No fit has finished lately, so the time left is unknown. The computer may be busy."
    work_a_second = sum(paces[job.id] * job.request.seconds_per_fit for job in running)
    seconds = sum(map(_work_left, line)) / work_a_second + START_UP * (len(line) - len(running))
    return f"About {duration(seconds)} left."
