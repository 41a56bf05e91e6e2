import pytest

from simcore import InputError
from simcore.room.venue import join_link, results_will_vanish


@pytest.mark.parametrize("user", ["a@b.org", "a%40b.org", "a+b@c.org", "o'neill", "zo%C3%AB", "zoë", "staff:a"])
@pytest.mark.parametrize("ending", ["", "/", "/room", "/room?tab=x"])
def test_a_hubs_path_is_kept_as_it_was_typed(user, ending):
    base = f"https://hub.example.org/user/{user}/proxy/8501"
    assert join_link(base + ending, 9000) == f"{base}/room"


@pytest.mark.parametrize("path", ["a b", "a%4", "100%", '"a"', "<b>", "a\\b"])
def test_a_path_that_would_break_the_link_is_refused(path):
    with pytest.raises(InputError, match="cannot hold"):
        join_link(f"https://hub.example.org/{path}", None)


@pytest.mark.parametrize(
    ("typed", "link"),
    [
        ("192.168.1.20", "http://192.168.1.20:8501/lab/room"),
        ("192.168.1.20/24", "http://192.168.1.20:8501/lab/room"),
        ("192.168.1.20:9000/", "http://192.168.1.20:9000/lab/room"),
        ("192.168.1.20/lab", "http://192.168.1.20:8501/lab/room"),
        ("http://192.168.1.20:8501", "http://192.168.1.20:8501/lab/room"),
        ("https://lab.example.org/class", "https://lab.example.org/class/room"),
    ],
)
def test_an_address_with_no_path_gets_the_servers_base_path(typed, link):
    assert join_link(typed, 8501, "/lab") == link


def test_a_mount_whose_name_is_not_text_does_not_break_the_room(home, tmp_path, monkeypatch):
    monkeypatch.setenv("NUISANCE_LAB_CONTAINER", "1")
    (mounts := tmp_path / "mounts").write_bytes(b"2 1 8:1 /srv/caf\xe9 %s rw\n" % bytes(home))
    assert not results_will_vanish(mounts)
