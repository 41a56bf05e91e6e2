"""The estimate of a Stan job's time left, on a clock that the test turns."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore import Table2
from simcore.lessons.exact_study.requests import Request
from simcore.runtime.jobs.pace import STALL, WINDOW, Pace
from simcore.runtime.jobs.store import Job
from simcore.ui.job_words import START_UP, cost, status


def job_of(fits, state="running", seed=1):
    request = Request("study", Table2(n=100, confounded=True, replicates=fits, seed=seed))
    return Job(request.id, request, state, "", 0, 0, 0)


def promised(text):
    found = re.search(r"[Aa]bout (\d+) (second|minute|hour)", text)
    return found and int(found[1]) * {"second": 1, "minute": 60, "hour": 3600}[found[2]]


def watched(job, fits_each_second):
    """The job at the end, and the paces of one who looked every second."""
    pace = Pace()
    for second, fits in enumerate([0, *fits_each_second]):
        job = replace(job, done=job.done + fits, seconds=second)
        paces = pace.watch([job], second)
    return job, paces


@pytest.mark.parametrize(("before", "now"), [(20, 1), (1, 20)])
def test_the_estimate_follows_the_recent_pace_and_not_the_average(before, now):
    job, paces = watched(job_of(100 * before + 80 * now), [before] * 100 + [now] * 30)
    assert promised(status(job, [job], paces)) == 50


def test_a_waiting_job_allows_for_those_ahead_of_it_and_not_for_those_behind():
    running, paces = watched(job_of(100), [2] * 10)
    second, third = job_of(20, "queued", 2), job_of(30, "queued", 3)
    waiting = [running, second, third]
    assert [promised(status(job, waiting, paces)) for job in waiting] == [40, 50 + START_UP, 65 + 2 * START_UP]
    assert "behind 2 jobs" in status(third, waiting, paces)


@given(st.lists(st.tuples(st.floats(0.1, 2 * WINDOW) | st.just(1.5), st.sampled_from([0, 0, 1, 9])), max_size=40))
def test_no_time_is_promised_unless_a_fit_is_known_to_have_just_finished(looks):
    pace, job, behind = Pace(), job_of(1000), job_of(5, "queued", 2)
    now, last_fit = 0.0, -STALL
    for gap, fits in looks:
        last_fit = now if fits else last_fit  # for all that anyone knows, straight after the previous look
        now, job = now + gap, replace(job, done=job.done + fits)
        paces = pace.watch([job, behind], now)
        if last_fit <= now - STALL:
            assert not any(promised(status(each, [job, behind], paces)) for each in (job, behind))


def test_a_stalled_job_says_so_and_no_other_is_offered_with_a_time():
    job, paces = watched(job_of(1000), [20] * 10 + [0] * 7)
    assert "time left is unknown" in status(job, [job], paces)
    other = job_of(5, seed=2).request
    assert promised(cost(other, [], workers=2))
    assert [cost(request, [job], 2) for request in (other, job.request)] == [
        "5 fits, after 1 other job",
        "1,000 fits, running",
    ]
