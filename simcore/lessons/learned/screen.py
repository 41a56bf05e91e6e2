"""The words on the screen. They judge AIPW, and name a cause only where the figures show it."""

from scipy.special import ndtr, ndtri

from simcore.lessons.learned.study import Learned
from simcore.studies.performance import Cell
from simcore.teaching import coverage
from simcore.teaching.coverage import Conclusion, Score
from simcore.teaching.wording import level_percent, number, percent

NAMES = {"regression": "Plug-in", "aipw": "AIPW", "tmle": "TMLE"}
COSTLY = 1.25  # an error this many times the in-sample one is worth a headline
CLEAR = 3  # Monte Carlo errors


def score(cell: Cell, study: Learned) -> Score:
    if cell.estimator in study.WITHOUT_INTERVAL:
        return Score(cell.name, False, "no interval")
    return Score(cell.name, coverage.fails(cell, study.level))


def causes(cell: Cell, level: float) -> tuple[bool, bool]:
    """Whether a stiff learner's bias, and whether a small standard error, makes a fair share of a shortfall."""
    z, shift = -ndtri((1 - level) / 2), cell.limit_bias / cell.empirical_sd
    by_bias = level - (ndtr(z - shift) - ndtr(-z - shift))
    by_width = level - (2 * ndtr(z * cell.model_se / cell.empirical_sd) - 1)
    fair_share = (level - cell.coverage) / 3
    is_narrow = cell.model_se < cell.empirical_sd - CLEAR * cell.empirical_sd_mcse
    return by_bias > fair_share, is_narrow and by_width > fair_share


def in_sample(cell: Cell) -> Cell | None:
    key = cell.bandwidth, cell.estimator, False
    return next((each for each in cell.everywhere if (each.bandwidth, each.estimator, each.cross_fit) == key), None)


def conclude(cells: list[Cell], study: Learned) -> Conclusion:
    plug_in, aipw, tmle = cells
    footnote = coverage.footnote(study.level, aipw, "the average effect", "an arm had no rows to learn from")
    footnote += f" Each has {aipw.n:,} rows."
    if coverage.too_few(aipw):
        return Conclusion("Too few datasets.", coverage.not_enough(aipw), footnote)
    covers = f"AIPW covers {percent(aipw.coverage)} and TMLE {percent(tmle.coverage)}."
    biases = f"The plug-in's bias is {number(round(plug_in.bias, 2), 2)}, and AIPW's {number(round(aipw.bias, 2), 2)}."
    spread = (
        f"AIPW claims a standard error of {number(aipw.model_se, 2)}, but varies by {number(aipw.empirical_sd, 2)}."
    )
    level = level_percent(study.level)

    if coverage.fails(aipw, study.level):
        stiff, narrow = causes(aipw, study.level)
        if stiff and not narrow:
            headline = (
                "Too stiff, and cross-fitting is no cure." if aipw.cross_fit else "Too stiff to follow the truth."
            )
            return Conclusion(headline, f"{biases} {covers}", footnote)
        if narrow and not stiff and not aipw.cross_fit:
            return Conclusion("The learner has seen the rows that judge it.", f"{spread} {covers}", footnote)
        return Conclusion(f"AIPW falls short of {level}.", f"{covers} {biases} {spread if narrow else ''}", footnote)

    if coverage.falls_short(aipw, study.level):
        return Conclusion(f"AIPW may be a little short of {level}.", f"{covers} {biases}", footnote)
    other = in_sample(aipw)
    if other and aipw.rmse > COSTLY * other.rmse and aipw.mean_half_width > COSTLY * other.mean_half_width:
        price = (
            f"AIPW's intervals are {aipw.mean_half_width / other.mean_half_width:.1f} times as wide as without it, and "
            f"its error (RMSE) is {aipw.rmse / other.rmse:.1f} times as large."
        )
        return Conclusion("Cross-fitting has a price here.", f"{covers} {price}", footnote)
    return Conclusion(f"AIPW is not clearly short of {level}.", f"{covers} {biases}", footnote)
