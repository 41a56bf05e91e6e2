import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from streamlit import net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

from simcore import DoubleRobust, InputError, Table2
from simcore.core.export import csv_of
from simcore.room import words
from simcore.room.store import Room
from simcore.room.venue import join_link, results_will_vanish
from simcore.runtime.access import Access, looks_proxied
from simcore.ui import adjustments
from tests.support import plan_of


def opened(plan=None):
    Room().open(plan or plan_of(Table2(n=2500, confounded=True), "Z"))
    return Room().current()


def test_students_who_draw_at_once_and_twice_get_one_dataset_each():
    round_ = opened()
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda i: Room().draw(round_, f"seat {i % 40}", "", i < 40), range(80)))
    draws = Room().draws(round_.id)
    assert [draw.number for draw in draws] == list(range(1, 41))
    expected = round_.plan.study.estimates().query("term == 'Z'").estimate.head(40).dropna()
    assert [draw.result["Z"][0] for draw in draws if draw.result] == expected.tolist()


def test_hosts_who_click_at_once_open_one_round_and_the_same_round_reopens_only_once_it_is_played():
    def click(plan, after):
        with suppress(InputError):
            Room().open(plan, after)

    plans = [plan_of(Table2(n=n, confounded=True), "Z") for n in (2500, 5000) * 4]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(click, plans, [0] * 8))
    (first,) = Room().rounds()
    again = plan_of(first.plan.study, "Z")
    click(again, 1)
    assert Room().current() == first
    Room().draw(first, "seat", "", True)
    click(again, 1)
    assert Room().current().id == 2
    assert [round_ for round_, _ in Room().played("seat")] == [first]


def test_a_double_robustness_round_uses_its_scenario():
    study = DoubleRobust(n=5000, estimators="aipw,tmle")
    round_ = opened(plan_of(study, "aipw", propensity="wrong", outcome="wrong"))
    assert round_.plan.truth == {"aipw": 2, "tmle": 2}
    assert round_.plan.expected_coverage["aipw"] == pytest.approx(0.0234, abs=0.002)
    expected = round_.plan.study.estimates().query("propensity == outcome == 'wrong' and replicate == 7")
    assert [values[0] for values in round_.plan.result(7).values()] == expected.estimate.tolist()


def test_nothing_shown_before_the_reveal_depends_on_the_truth_and_no_one_draws_after_it():
    round_ = opened()
    Room().draw(round_, "seat", "=1+1", True)
    draws = Room().draws(round_.id)

    def everything():
        own = words.own_table(round_, draws[0]), words.own_verdict(round_, draws[0])
        shared = words.tally(round_, draws), words.chart_data(round_, draws), words.comparison([(round_, draws)])
        about = words.describe(round_.plan), words.question(round_.plan), words.the_truth(round_.plan)
        return *own, *shared, *about, csv_of(words.table(round_, draws))

    before = everything()
    round_.plan.truth["Z"], round_.plan.expected_coverage["Z"], round_.plan.settings["seed"] = 0.3, 0.5, 1
    assert everything() == before
    assert b"'=1+1" in before[-1]
    Room().reveal(round_.id)
    with pytest.raises(InputError, match="closed"):
        Room().draw(round_, "late", "", True)


def test_datasets_that_cannot_be_fitted_are_counted_and_left_out():
    round_ = opened(
        plan_of(DoubleRobust(n=20, steepness=6, estimators="aipw"), "aipw", propensity="right", outcome="right")
    )
    Room().draw(round_, "seat", "", True)
    Room().reveal(round_.id)
    with sqlite3.connect(Room().database.path) as database:
        database.execute("UPDATE draws SET result = 'null'")
    round_, draws = Room().current(), Room().draws(round_.id)
    assert "0 intervals" in words.tally(round_, draws)
    assert "could not be fitted" in words.own_table(round_, draws[0])
    assert "<td>0</td><td>1</td>" in words.coverage(round_, draws)


@pytest.mark.parametrize(
    ("typed", "link"),
    [
        (" 192.168.1.20 ", "http://192.168.1.20:8501/room"),
        ("192.168.1.20/24", "http://192.168.1.20:8501/room"),
        ("192.168.1.20:9000/", "http://192.168.1.20:9000/room"),
        ("Laptop.local", "http://laptop.local:8501/room"),
        ("https://lab.example.org/class/room?key=secret", "https://lab.example.org/class/room"),
        ("fd00::5", "http://[fd00::5]:8501/room"),
    ],
)
def test_addresses_as_hosts_type_them_become_the_link(typed, link):
    assert join_link(typed, 8501) == link


@pytest.mark.parametrize(
    "typed",
    [
        *("localhost", "http://LOCALHOST.:8501", "a.localhost", "127.0.0.1", "127.1", "2130706433", "::1", "0.0.0.0"),
        *("", "192.168.1", "192.168.1.300", "192,168,1,20", "javascript://x", "me:secret@host", "a b", "host:port"),
    ],
)
def test_a_loopback_or_mistyped_address_is_never_projected(typed):
    with pytest.raises(InputError):
        join_link(typed, 8501)


@pytest.mark.parametrize(
    ("source", "vanishes"),
    [
        (None, True),
        (f"/docker/volumes/{'a' * 64}/_data", True),
        ("/docker/volumes/lab/_data", False),
        ("/srv/lab", False),
    ],
)
def test_a_container_knows_whether_its_results_will_last(source, vanishes, home, tmp_path, monkeypatch):
    monkeypatch.setenv("NUISANCE_LAB_CONTAINER", "1")
    (mounts := tmp_path / "mounts").write_text("1 0 0:1 / / rw\n" + f"2 1 8:1 {source} {home} rw\n" * bool(source))
    assert results_will_vanish(mounts) == vanishes


def test_the_key_is_needed_on_any_address_but_loopback_and_whenever_one_is_set(monkeypatch):
    assert [Access().shared(address) for address in ("127.0.0.1", "localhost", "::1")] == [False] * 3
    assert all(Access().shared(address) for address in (None, "", "0.0.0.0", "::", "192.168.1.20", "unix://lab.sock"))
    assert Access().key != Access().key
    monkeypatch.setenv("NUISANCE_LAB_HOST_KEY", "my own key")
    access = Access()
    assert access.shared("127.0.0.1")
    assert "my own key" not in access.announcement()
    assert [access.admit(*pair) for pair in (("a", "wröng"), ("", "my own key"), ("b", " my own key"))] == [0, 0, 1]
    assert access.hosts == {"b"}


def test_a_proxy_is_noticed_by_any_of_its_traces():
    local = {"host": "localhost:8501", "origin": "http://127.0.0.1:8501"}
    assert not looks_proxied(local, "1.1")
    assert looks_proxied(local, "1.0")
    for trace in ({"x-forwarded-for": "x"}, {"host": "lab.example.org"}, {"origin": "https://lab.example.org"}):
        assert looks_proxied(local | trace, "1.1")


def test_a_foreign_origin_is_refused_without_looking_anything_up(monkeypatch):
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, pytest.fail)
    adjustments.stay_offline()
    assert not is_url_from_allowed_origins("https://elsewhere.example")
