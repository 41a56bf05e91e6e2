import math
import socket

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore import Arrow, InputError, Node, Regression, StructuralModel, Table2
from tests.support import run_command


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--n 6", "from 7 to 1,000,000,000, not '6'"),
        ("--n 1e99999999", "1,000,000,000"),
        ("--n 2500,abc", "'abc'"),
        ("--n 100.5", "'100.5'"),
        ("--n 10,000", "write 10000"),
        ("--n 10.000", "without a dot"),
        ("--n ,", "1 to 100 values"),
        ("--replicates 0", "replicates must be a whole number from 1"),
        ("--replicates 1000001", "1,000,000"),
        ("--replicates 1000000 --n " + ",".join(map(str, range(11, 22))), "limit is 20,000,000"),
        ("--replicates 1000000 --estimates", "limit for listing"),
        ("--level 1", "between 0 and 1"),
        ("--level 0", "between 0 and 1"),
        ("--level 90", "0.9 or 90%"),
        ("--level 0,9", "decimal point"),
        ("--level nan", "'nan'"),
        ("--outcome-sd -1", "outcome SD"),
        ("--outcome-sd inf", "'inf'"),
        ("--seed -1", "seed"),
        ("--controls Z,Q", "'Q'"),
        ("--format xml", "xml"),
        ("--replicate 5", "--replicates"),
    ],
)
def test_bad_options_get_one_plain_message_and_status_2(capsys, arguments, said):
    status, out, err = run_command(capsys, "table2", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert said in err


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("n", " 2500 , 5000,", (2500, 5000)),
        ("n", "1e4;10_000;10 000;１００００", (10_000,)),
        ("n", np.array([100, 200]), (100, 200)),
        ("n", 1e6, (1_000_000,)),
        ("replicates", "1,000", 1000),
        ("replicates", "1\u202f000", 1000),
        ("level", "95 %", 0.95),
        ("strength", "−0.5", -0.5),
        ("confounded", "TRUE", (True,)),
        ("controls", "z, w", ("Z", "W")),
    ],
)
def test_values_as_people_type_them_mean_what_they_say(name, typed, meant):
    assert getattr(Table2(**{name: typed}), name) == meant


@given(st.sampled_from(list(Table2.settings())), st.text("0123456789.,e-%naif _") | st.text() | st.floats() | st.none())
def test_any_value_is_accepted_or_refused_by_name(name, value):
    try:
        assert Table2(**{name: value}).datasets > 0
    except InputError as error:
        assert "must be" in str(error)


@pytest.mark.parametrize(
    ("nodes", "arrows", "said"),
    [
        ([Node("A"), Node("B")], [Arrow("A", "B", 1), Arrow("B", "A", 1)], "cycle"),
        ([Node("A"), Node("A")], [], "more than once"),
        ([Node("A")], [Arrow("A", "Q", 1)], "'Q'"),
        ([Node("A", noise_sd=-1)], [], "not negative"),
        ([Node("A"), Node("B")], [Arrow("A", "B", math.nan)], "finite"),
        ([Node("A", hidden=True), Node("B")], [], "hidden"),
        ([Node("A", binary=True), Node("B"), Node("C", binary=True)], [], "100,000"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused(nodes, arrows, said):
    with pytest.raises(InputError, match=said):
        Regression(StructuralModel(nodes, arrows), "B", ["A"]).simulate([10**6], 5, seed=1, level=0.9)


def test_an_unknown_target_or_route_is_refused_and_not_taken_for_the_other():
    model = StructuralModel([Node("A"), Node("B")], [])
    with pytest.raises(InputError, match="one of total, direct, not 'indirect'"):
        Regression(model, "B", ["A"], target="indirect")
    with pytest.raises(InputError, match="one of direct, rows, not 'fast'"):
        Regression(model, "B", ["A"]).simulate([10], 5, seed=1, level=0.9, route="fast")


def test_a_port_in_use_is_refused(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = run_command(capsys, "--port", taken.getsockname()[1])
    assert status == 2
    assert "in use" in err
