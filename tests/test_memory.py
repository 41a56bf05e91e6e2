from hypothesis import given
from hypothesis import strategies as st

from simcore.runtime.memory import OVERHEAD, Memory


def test_a_flood_of_single_requests_does_not_push_out_what_was_wanted_twice():
    memory = Memory(2 * OVERHEAD, 2 * OVERHEAD)
    memory.put("default lesson", 0, size=0)
    assert memory.get("default lesson") == 0
    for seed in range(100):
        memory.put(seed, seed, size=0)
    assert [memory.get(key) for key in ("default lesson", 97, 98, 99)] == [0, None, 98, 99]
    assert memory.get("default lesson") is None  # now the least recently used of three


def test_a_value_that_is_too_large_pushes_nothing_out():
    memory = Memory(100_000, 100_000)
    memory.put("small", 1, size=10)
    memory.put("huge", 2, size=100_001)
    assert (memory.get("small"), memory.get("huge")) == (1, None)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 9), st.integers(0, 40).map(lambda size: 1000 * size))))
def test_memory_is_bounded_in_bytes_and_gives_only_the_latest_value(steps):
    memory, latest = Memory(30_000, 20_000), {}
    for step, (writes, key, size) in enumerate(steps):
        if writes:
            latest[key] = step, size
            memory.put(key, latest[key], size)
        else:
            assert memory.get(key) in (None, latest.get(key))
    assert sum(latest[key][1] for key in latest if memory.get(key)) <= 50_000
