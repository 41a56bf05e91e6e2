import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from simcore import Arrow, Node, Regression, StructuralModel, Table2
from simcore.core.matrices import SMALL, gram, multiply
from simcore.sampling import rows
from simcore.sampling.binary_index import ROWS_UP_TO, BinaryIndex, IndexSampler
from simcore.sampling.direct import SharedChiSquares
from simcore.sampling.streams import BLOCK, Block
from tests.support import FALSE_ALARM, assert_within_mcse


def hidden_cause(slope, intercept):
    """The hard case for the direct route: the outcome is little more than the binary node's hidden index."""
    nodes = [Node("U", hidden=True), Node("C"), Node("X", intercept, 0, binary=True), Node("M"), Node("Y", 0, 0.2)]
    arrows = [("U", "X", slope), ("U", "C", 0.3), ("X", "M", 1), ("U", "Y", 1), ("X", "Y", 1), ("M", "Y", 0.2)]
    return Regression(StructuralModel(nodes, [Arrow(*arrow) for arrow in arrows]), "Y", ("X", "C", "M"))


GAUSSIAN = StructuralModel([Node("A", 3), Node("B"), Node("Y")], [Arrow("A", "B", 1, 1), Arrow("B", "Y", 2)])
REGRESSIONS = {
    "table2": Table2().regression(True),
    "table2, X alone": Table2(controls=[], worlds="fixed").regression(True),
    "steep": hidden_cause(8, 0),
    "steep and rare": hidden_cause(8, -20),
    "no binary node": Regression(GAUSSIAN, "Y", ("A", "B")),
    "binary control": Regression(hidden_cause(2, 1).model, "Y", ("M", "X")),
}


@pytest.mark.parametrize("n", [7, 20, 60, ROWS_UP_TO, ROWS_UP_TO + 1, 1000])
@pytest.mark.parametrize("name", REGRESSIONS)
def test_direct_draws_have_the_distribution_of_real_rows(name, n):
    regression = REGRESSIONS[name]
    fast = regression.simulate([n], 20_000, seed=1, level=0.9)
    slow = regression.simulate([n], 3000, seed=2, level=0.9, route="rows")

    def samples(estimates):
        se = estimates.values["se"]
        pivot = (estimates.values["estimate"] - estimates.values["limit"]) / se
        return np.vstack([estimates.error, se, pivot])[:, estimates.fitted[0]]

    p_values = [*stats.ks_2samp(samples(fast), samples(slow), axis=1).pvalue]
    p_values.append(stats.fisher_exact([[e.fitted[0].sum(), (~e.fitted[0]).sum()] for e in (fast, slow)]).pvalue)
    assert min(p_values) > FALSE_ALARM / len(p_values)


@pytest.mark.parametrize(("centre", "slope"), [(0.5, 0.2), (-4, 1), (0, 30), (-20, 8)])
def test_index_sums_just_above_the_switch_match_those_of_rows(centre, slope):
    n, size, rng = ROWS_UP_TO + 1, 30_000, np.random.default_rng(1)
    index = BinaryIndex(np.array([float(centre)]), np.array([float(slope)]))
    fast = IndexSampler(index, Block(1, 0, size), rng.standard_normal((3, size))).factor(n)
    t = rng.standard_normal((size, n))
    b = rng.random((size, n)) < special.expit(centre + slope * t)
    t, b = t - t.mean(axis=1, keepdims=True), b - b.mean(axis=1, keepdims=True)
    norm = np.linalg.norm(b, axis=1)
    along = (t * b).sum(axis=1) / np.maximum(norm, 1e-9)
    slow = norm, along, np.sqrt((t * t).sum(axis=1) - along**2)
    pairs = [*zip(fast, slow, strict=True), (fast[1] / fast[2], slow[1] / slow[2])]
    assert min(stats.ks_2samp(a.round(8), b.round(8)).pvalue for a, b in pairs) > FALSE_ALARM / 4


@given(st.floats(-12, 12), st.floats(0.01, 50))
def test_index_moments_equal_adaptive_quadrature(centre, slope):
    moments = BinaryIndex(np.array([centre]), np.array([slope])).moments[:, 1, 0]
    for power, moment in enumerate(moments):

        def integrand(t, power=power):
            return t**power * np.exp(-t * t / 2) / np.sqrt(2 * np.pi) * special.expit(centre + slope * t)

        step = np.clip(-centre / slope, -9, 9)
        assert moment == pytest.approx(integrate.quad(integrand, -12, 12, points=[step], limit=200)[0], abs=1e-6)


def test_shared_chi_squares_are_chi_squares():
    df = np.array([500.0, 17, 3, 2, 1])
    normals = np.random.default_rng(1).standard_normal((len(df), 100_000))
    draws = SharedChiSquares(normals, Block(1, 0, 100_000)).draw(df)
    assert min(stats.kstest(row, stats.chi2(k).cdf).pvalue for row, k in zip(draws, df, strict=True)) > FALSE_ALARM / 5


def test_the_large_matrix_routines_equal_the_small_ones():
    left, right = np.random.default_rng(1).standard_normal((2, SMALL + 1, SMALL + 1, 3))
    np.testing.assert_allclose(gram(left), multiply(left, left.swapaxes(0, 1)), atol=1e-12)
    np.testing.assert_allclose(multiply(left[..., :1], right), multiply(left[..., [0, 0, 0]], right), atol=1e-12)


def test_rows_follow_the_equations_of_the_fixed_world():
    data = Table2(worlds="fixed").dataset(200_000, confounded=True)
    means = {"W": 1.0, "J": 0.4, "L": 0.8, "Z": 1.6}
    assert_within_mcse(data[list(means)].mean() - list(means.values()), data[list(means)].sem())
    surprise = data.X - special.expit(0.5 * (data.Z - data.W + data.J - data.L))
    rest = data.Y + 0.5 * data.X - 0.5 * data.L - 0.5 * data.W
    assert_within_mcse([surprise.mean(), rest.mean() - 2], [surprise.sem(), rest.sem()])
    assert_within_mcse(rest.var() - 0.06, 0.06 * np.sqrt(2 / len(data)))


def test_rows_do_not_depend_on_the_chunk_size_and_grow_by_adding(monkeypatch):
    whole = Table2().dataset(500, True, replicate=BLOCK + 3)
    monkeypatch.setattr(rows, "CHUNK", 64)
    assert Table2().dataset(300, True, replicate=BLOCK + 3).equals(whole.head(300))


@given(st.sets(st.integers(7, 10**9), min_size=2, max_size=4), st.integers(0, 2**32 - 1), st.integers(1, 30))
def test_a_cell_does_not_depend_on_what_else_was_asked_for(sizes, seed, replicates):
    n = min(sizes)
    alone = Table2(n=n, confounded=False, seed=seed, replicates=replicates).estimates()
    among = Table2(n=sizes, seed=seed, replicates=40).estimates()
    among = among[(among.n == n) & ~among.confounded & (among.replicate <= replicates)]
    np.testing.assert_allclose(alone[["estimate", "se"]], among[["estimate", "se"]], rtol=1e-7)


def test_a_replicate_keeps_its_world_and_noise_as_n_moves_and_the_arrow_flips():
    table = Table2(n=[100, 150, 10_000, 25_000]).estimates().query("term == 'J'").dropna()
    table["pivot"] = (table.estimate - table.limit) / table.se
    wide = table.pivot_table(index="replicate", columns=["confounded", "n"], values=["pivot", "limit"]).dropna()
    assert wide["pivot"].corr().min(axis=None) > 0.9
    assert wide["limit"].corr().min(axis=None) > 0.95
    assert wide["limit", True, 100].equals(wide["limit", True, 25_000])


def test_blocks_of_replicates_are_not_copies():
    estimates = Table2(n=500, confounded=True, replicates=2 * BLOCK).simulate().error[1]
    assert_within_mcse(np.ma.corrcoef(np.ma.masked_invalid(estimates.reshape(2, -1)))[0, 1], BLOCK**-0.5)
