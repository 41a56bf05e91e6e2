from hypothesis import given
from hypothesis import strategies as st

from simcore.memory import Memory


def test_a_flood_of_single_requests_does_not_push_out_what_was_wanted_twice():
    memory = Memory(2, 2)
    memory.put("default lesson", 0)
    assert memory.get("default lesson") == 0
    for seed in range(100):
        memory.put(seed, seed)
    assert [memory.get(key) for key in ("default lesson", 97, 98, 99)] == [0, None, 98, 99]
    assert memory.get("default lesson") is None  # now the least recently used of three


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 9))))
def test_memory_is_bounded_and_gives_only_the_latest_value(steps):
    memory, latest = Memory(3, 2), {}
    for value, (writes, key) in enumerate(steps):
        if writes:
            memory.put(key, value)
            latest[key] = value
        else:
            assert memory.get(key) in (None, latest.get(key))
        assert len(memory.new) <= 3
        assert len(memory.reused) <= 2
