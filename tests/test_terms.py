"""Terms as people write them give the numbers of the same model with its columns made by hand, or the true reason."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from simcore import InputError, estimate_effect
from tests.support import REFERENCE

rng = np.random.default_rng(1)
N = 400
age, x, site = rng.integers(18, 90, N), rng.normal(size=N), rng.choice(["east", "north", "west"], N)
smokes, drinks = rng.random((2, N)) < 0.4
a = (rng.random(N) < expit(0.4 * x + ((age - 50) / 40) ** 2 - 0.5 * smokes)).astype(int)
y = a * (2 + x) + (age / 20) ** 2 + smokes + drinks + (site == "east") + rng.normal(size=N)
day = pd.Timestamp("2021-01-01") + pd.to_timedelta(age * 3, "D")
DATA = pd.DataFrame({"A": a, "Y": y, "age": age, "x": x, "site": site, "smokes": smokes, "drinks": drinks, "day": day})
DATA["end"] = DATA.day + pd.to_timedelta(x, "D")
EAST, NORTH = site == "east", site == "north"


def numbers(data, propensity, outcome, /, **names):
    names = {"treatment": "A", "outcome": "Y"} | names
    return estimate_effect(data, propensity_terms=propensity, outcome_terms=outcome, **names)[["estimate", "se"]]


def by_hand(*columns):
    made = {f"c{i}": np.asarray(column, float) for i, column in enumerate(columns)}
    return numbers(DATA.assign(**made), list(made), ["A", *made])


def assert_same(ours, expected):
    np.testing.assert_allclose(ours, expected, rtol=1e-6)


@pytest.mark.parametrize("case", json.loads((REFERENCE / "effects/effects.json").read_text()), ids=lambda c: c["why"])
def test_ordinary_calls_give_what_statsmodels_and_r_give(case):
    data = pd.read_csv(REFERENCE / "effects" / case["csv"]).astype(case.get("astype", {}))
    data = data.query(case["query"]) if "query" in case else data
    terms = case["propensity_terms"], case["outcome_terms"]
    if "expect" not in case:
        with pytest.raises(InputError, match=f"cannot use '{case['refusal_names'][0]}'"):
            numbers(data, *terms)
        return
    table = numbers(data, *terms, treatment=case["treatment"])
    assert [*table.estimate, table.se[1]] == pytest.approx([*case["expect"].values(), case["tmle_se"]], abs=1e-6)


@pytest.mark.parametrize(
    ("terms", "columns"),
    [
        *[(f"age + {square}", [age, age**2]) for square in ("age**2", "age^2", "age ^ 2", "I(age^2)", "{age^2}")],
        ("age**0.5", [age**0.5]),
        ("log(age)^2", [np.log(age) ** 2]),
        ("x:age**2", [x * age**2]),
        ("I(x + age^2 / 100)", [x + age**2 / 100]),
        ("I((x + age)^2)", [(x + age) ** 2]),
        ("I(age^-1) + I(age^(1/2))", [1 / age, age**0.5]),
        ("I(age**12)", [age**12.0]),
        ("I((age + 2000)**2) + I((age + 2000)**3) + age", [age, age**2, age**3]),
        ("(age + x)**2", [age, x, age * x]),
        ("(age + x)^2", [age, x, age * x]),
        ("(age + x)**1", [age, x]),
        ("age * x - age:x", [age, x]),
        ("smokes / x", [smokes, smokes * x]),
        ("2:x", [x]),
        ("I(smokes + drinks)", [1 * smokes + drinks]),
        ("I(smokes - drinks)", [1 * smokes - drinks]),
        ("I((age > 30) + (age > 60))", [1 * (age > 30) + (age > 60)]),
        ("I(smokes & ~drinks)", [smokes & ~drinks]),
        ("I(smokes ^ drinks)", [smokes ^ drinks]),
        ("I((site == 'east') | (age > 60))", [EAST | (age > 60)]),
        ("exp10(x)", [10**x]),
        ("np.where(age > 50, 'old', 'young')", [age > 50]),
        ("x.map(lambda value: abs(value))", [abs(x)]),
        ("I([max(value, 0) for value in x])", [np.maximum(x, 0)]),
        ("I(x.sort_values())", [x]),
        ("I(x - x.groupby(site).transform('mean'))", [x - DATA.groupby("site").x.transform("mean")]),
        ("I(center(x) * center(x))", [(x - x.mean()) ** 2]),
        ("poly(age, 3)", [age, age**2, age**3]),
        ("bs(age, df=3)", [age, age**2, age**3]),
        ("bs(age, knots=[50], degree=1)", [age, np.maximum(age, 50)]),
        ("Q('age') + Q(\"x\")", [age, x]),
        ("C(site, Treatment('north'))", [EAST, NORTH]),
        ("C(site, contr.sum)", [EAST, NORTH]),
        ("C(site, levels=['north', 'south', 'east', 'west'])", [EAST, NORTH]),
        ("site + C(smokes & (site != 'west')):site", [EAST, NORTH, smokes * EAST, smokes * NORTH]),
        *[(terms, [EAST, NORTH]) for terms in ("0 + site", "site - 1", "site + 0", "-1 + site", "\n site\n")],
        (". - day - end - Y", [age, x, EAST, NORTH, smokes, drinks]),
        ("day", [age]),
        ("poly(day, 2)", [age, age**2]),
        ("I(day.dt.month)", [day.month]),
        ("I(day > '2021-06-01')", [day > "2021-06-01"]),
        ("I(end - day)", [x]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_terms_mean_what_they_say(terms, columns):
    assert_same(numbers(DATA, terms, [terms, "A"]), by_hand(*columns))


def test_a_spline_that_spans_the_intercept_loses_only_its_spare_column():
    assert_same(numbers(DATA, "x", "A + cr(age, df=4)"), numbers(DATA, "x", "A + cr(age, df=3, constraints='center')"))


@pytest.mark.parametrize(
    "written",
    [
        "I(A - A.mean())",
        "I((A - np.mean(A)) / A.std())",
        "I(A - sum(A) / len(A))",
        "I(A / A.max())",
        "I(center(A) + center(A))",
        *["center(A)", "scale(A)", "standardize(A)", "poly(A, 1)", "C(A)", "C(A, Sum)", "Q('A')", "I(~A)", "exp(A)"],
        *["I(A == 1)", "A.astype('category')", "np.where(A, 'drug', 'placebo')", "A.map({0: 'no', 1: 'yes'})"],
    ],
)
def test_any_recoding_of_the_treatment_gives_the_same_effect(written):
    assert_same(numbers(DATA, "x", f"{written} * x"), numbers(DATA, "x", "A * x"))


def test_a_statistic_of_one_arm_stays_fixed_when_everyone_is_treated():
    assert_same(numbers(DATA, "x", "A * I(x - x[A == 0].mean())"), numbers(DATA, "x", "A * x"))


@pytest.mark.parametrize(
    "kind",
    [
        *["int8", "uint8", "int16", "uint16", "int32", "uint64", "float16", "float32", "Int8", "UInt8", "Float32"],
        *["int8[pyarrow]", "double[pyarrow]", "object", "Sparse[int8]"],
    ],
)
def test_the_type_that_holds_a_number_does_not_matter(kind):
    terms = "age + np.power(age, 5) + I(age * age) + log(age)"
    data = DATA.astype({"age": kind, "A": kind})
    assert_same(numbers(data, terms, f"A + {terms}"), by_hand(age, age**5, age**2, np.log(age)))


@pytest.mark.parametrize(
    ("column", "columns"),
    [
        *[(DATA.smokes.astype(kind), [smokes]) for kind in ("boolean", "bool[pyarrow]", "object", "category")],
        *[(DATA.site.astype(kind), [EAST, NORTH]) for kind in ("string", "object", pd.ArrowDtype(pa.string()))],
        (pd.arrays.ArrowExtensionArray(pa.array(site).dictionary_encode()), [EAST, NORTH]),
        (pd.Categorical(site, ["south", "west", "east", "north"], ordered=True), [EAST, NORTH]),
        (pd.cut(age, [0, 10, 50, 100]), [age > 50]),
        (DATA.age.astype(object).map(Decimal), [age]),
        *[(dates, [age]) for dates in (day.tz_localize("UTC"), day.date, day.to_period("D"), day - day.min())],
        *[(DATA.day.astype(kind), [age]) for kind in ("timestamp[us][pyarrow]", "date32[pyarrow]", "datetime64[s]")],
    ],
)
def test_flags_categories_and_dates_are_read_in_any_dtype(column, columns):
    assert_same(numbers(DATA.assign(w=column), "w", "A + w"), by_hand(*columns))


@pytest.mark.parametrize(
    "name", ["age.years", "x.1", "age in years", "log", "C", "scale", "center", "df", "I", "lambda", "âge", "1st"]
)
def test_a_column_may_have_any_ordinary_name_without_backticks(name):
    terms = f"{name} + I({name}^2) + log({name}) + scale(x, center=True) + C(site)"
    ours = numbers(DATA.rename(columns={"age": name}), terms, f"A + {terms}")
    assert_same(ours, by_hand(age, age**2, np.log(age), x, EAST, NORTH))


@given(st.lists(st.text("aAY1 ._-+:^()'\"é#\\", min_size=1, max_size=5), min_size=3, max_size=3, unique=True))
def test_a_name_in_a_list_or_in_backticks_is_never_syntax(names):
    treatment, outcome, covariate = names
    data = DATA[["A", "Y", "x"]].set_axis(names, axis=1)
    ours = numbers(data, [covariate], [treatment, f"I(`{covariate}` + 1)"], treatment=treatment, outcome=outcome)
    assert_same(ours, by_hand(x))


def test_columns_may_be_numbered():
    assert_same(numbers(pd.DataFrame(np.column_stack([x, a, y])), [0], [0, 1], treatment=1, outcome=2), by_hand(x))


@pytest.mark.parametrize(
    "wrapped", ["scale({})", "bs({}, df=4)", "Q('{}')", "I({}.abs())", "{}.rank()", "C({} > 0)", "I((x * {}).clip(0))"]
)
def test_no_transform_hides_the_outcome_or_the_treatment(wrapped):
    for name in "AY":
        with pytest.raises(InputError, match=f"propensity model's terms cannot use '{name}'"):
            numbers(DATA, wrapped.format(name), "A")
    with pytest.raises(InputError, match="outcome model's terms cannot use 'Y'"):
        numbers(DATA, "x", ["A", wrapped.format("Y")])


@pytest.mark.parametrize(
    ("terms", "said"),
    [
        *[(terms, "not arithmetic") for terms in ("age*age", "age:age", "(age)**2", "(age - 40)**2", "(end - day)")],
        ("age / x**2", "does not divide 'age'"),
        ("I(2^x)", r"write a power with \*\*"),
        ("I(A.rank())", "other rows' treatments"),
        ("I(A.groupby(site).transform('mean'))", "other rows' treatments"),
        ("x.abs().clip(1)", r"chain of methods inside I\(\)"),
        ("scale(gappy)", "'gappy' is missing or infinite in 1 of the rows, first at 3"),
        ("I(gappy > 0)", "'gappy' is missing"),
        ("lag(x)", "'lag.x.' is not a finite number in 1 of the rows, first at 0"),
        ("site.map({'east': 'E', 'west': 'W'})", "no category in"),
        ("C(site.map({'east': 1}))", "no category in"),
        ("C(site, levels=['east', 'west'])", "not among the levels"),
        ("C(x)", "has 400 categories"),
        ("I(x.mean())", "one value for each row"),
        ("site**2", r"Cannot compute.*site.*2.*unsupported"),
        ("log(agee)", "no column or function called 'agee'"),
        ("age.years", "no column called 'age.years'"),
        (". - idd", "no column called 'idd'"),
        ("I(age +)", "Cannot read"),
        ("x | site", "no ~ or"),
        ("A * ward", "cannot tell 'A:ward'.*group has only one arm"),
    ],
)
def test_terms_that_cannot_be_used_are_refused_for_the_true_reason(terms, said):
    with pytest.raises(InputError, match=said) as refusal:
        numbers(
            DATA.assign(gappy=DATA.x.mask(DATA.index == 3), ward=np.where(a & (age > 80), "acute", site)),
            "x",
            ["A", terms],
        )
    assert "_column" not in str(refusal.value)


@given(st.lists(st.sampled_from([*"+-*/:^().,`'~{} 012", "**", "I(", "C(", "bs(", *DATA]), max_size=7).map("".join))
def test_any_text_gives_numbers_or_a_message(terms):
    try:
        assert np.isfinite(numbers(DATA, "x", ["A", terms])).all(axis=None)
    except InputError as error:
        assert "_column" not in str(error)
