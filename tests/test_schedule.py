"""The dashboard's rules for who goes next, without processes or clocks."""

from hypothesis import given
from hypothesis import strategies as st

from simcore.runtime.schedule import HOST, Schedule, Task
from simcore.ui.work import roles

CLASS = [f"student {i}" for i in range(30)]


def add(schedule, visitor, function=sum, slow=False, long=False):
    task = Task(function, (), object(), slow, visitors=[visitor], long=long)
    schedule.waiting.append(task)
    schedule.assign()
    return task


def running(schedule):
    return [slot.task for slot in schedule.slots if slot.task]


def finish(schedule, task):
    schedule.release(next(slot for slot in schedule.slots if slot.task is task))
    schedule.assign()


def end_trials(schedule, tasks):
    """Those of the tasks that are running prove long, and the pool carries out the evictions."""
    for task in set(running(schedule)) & set(tasks):
        schedule.found_long(task)
    schedule.assign()
    for slot in schedule.slots:
        if slot.evicted:
            schedule.waiting.append(slot.task)
            finish(schedule, slot.task)


@given(st.integers(1, 8), st.lists(st.tuples(st.sampled_from(CLASS), st.booleans(), st.booleans())), st.booleans())
def test_whatever_the_guests_do_the_host_starts_at_once(cores, requests, slow):
    schedule = Schedule(roles(cores))
    for visitor, hint, long in requests:
        add(schedule, visitor, slow=hint, long=long)
    assert add(schedule, HOST, slow=slow).running


def test_the_hosts_second_task_goes_before_the_guests_who_were_waiting():
    schedule = Schedule(roles(2))
    add(schedule, HOST, long=True)
    guests = [add(schedule, student, slow=student > "student 2") for student in CLASS]
    second = add(schedule, HOST, slow=True)
    finish(schedule, guests[0])
    assert second.running


@given(st.integers(1, 8), st.booleans(), st.booleans())
def test_a_class_on_long_work_holds_up_a_short_task_for_one_trial_whatever_the_hints(cores, their_hint, our_hint):
    schedule = Schedule(roles(cores))
    long = [add(schedule, student, sorted, their_hint) for student in CLASS]
    short = add(schedule, "Ana", abs, our_hint)
    end_trials(schedule, long)
    assert short.running


def test_long_work_that_is_in_nobodys_way_is_not_restarted():
    schedule = Schedule(roles(2))
    mistaken = add(schedule, "Ana", sorted)
    schedule.found_long(mistaken)
    assert add(schedule, "Ben", abs).running
    assert not any(slot.evicted for slot in schedule.slots)


def test_one_long_task_does_not_condemn_its_kind_for_ever():
    schedule = Schedule(roles(2))
    schedule.found_long(add(schedule, "Ana", sorted))
    schedule.found_quick(add(schedule, "Ben", sorted))
    for student in CLASS:
        add(schedule, student, slow=True)
    assert add(schedule, "Caz", sorted).running


def test_on_two_cores_the_next_visitor_waits_for_only_one_of_anothers_long_tasks():
    schedule = Schedule(roles(2))
    first, *_ = [add(schedule, "Ana", long=True) for _ in range(10)]
    waiting = add(schedule, "Ben", long=True)
    finish(schedule, first)
    assert running(schedule) == [waiting]


def test_on_more_cores_one_visitors_many_long_tasks_leave_a_worker_for_the_next_visitor():
    schedule = Schedule(roles(3))
    for _ in range(10):
        add(schedule, "Ana", long=True)
    assert add(schedule, "Ben", long=True).running


def test_visitors_take_turns():
    schedule, served = Schedule(roles(1)), []
    for visitor in "AAAABBC":
        add(schedule, visitor, long=True)
    while tasks := running(schedule):
        served += tasks[0].visitors
        finish(schedule, tasks[0])
    assert "".join(served) == "ABCABAA"


@given(st.integers(1, 8), st.lists(st.tuples(st.sampled_from([HOST, *CLASS[:3]]), st.booleans(), st.booleans())))
def test_every_task_is_finished_and_is_restarted_at_most_once(cores, requests):
    schedule, starts = Schedule(roles(cores)), {}
    tasks = {add(schedule, visitor, slow=hint): long for visitor, hint, long in requests}
    long = [task for task in tasks if tasks[task]]
    while running(schedule):
        for slot in schedule.slots:
            starts.setdefault(slot.task, set()).add(slot)
        end_trials(schedule, long)
        finish(schedule, running(schedule)[0])
    assert not schedule.waiting
    assert all(len(starts.get(task, ())) <= 1 + tasks[task] for task in tasks)
