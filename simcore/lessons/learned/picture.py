"""One dataset's rows, with the curves that the learner fits to them."""

from itertools import product

import numpy as np
import pandas as pd
from markupsafe import Markup

from simcore.core.matrices import Array
from simcore.lessons.learned import process
from simcore.lessons.learned.learner import Fit, fit
from simcore.lessons.learned.process import MEANS, POINTS, PROPENSITY, WHOLE
from simcore.lessons.learned.study import Learned
from simcore.render.html import macros
from simcore.render.vega import SERIES
from simcore.studies.performance import Cell
from simcore.teaching.live import LiveHtml

TEMPLATE = macros("lessons/learned/picture.html")
ARMS = SERIES[3], SERIES[4]  # the colours of the untreated and the treated
MOST_DOTS = 500
WIDTH = 2 * POINTS  # picture.html has the other positions


def _outcome(values: Array) -> Array:
    return np.interp(values, (-4, 7), (204, 22))


def _propensity(values: Array) -> Array:
    return np.interp(values, (0, 1), (268, 214))


def _line(heights: Array) -> str:
    """Nothing for a curve that could not be fitted."""
    if np.isnan(heights).any():
        return ""
    return f"M1,{heights[0]:.1f}l" + " ".join(f"2,{step:zg}" for step in np.diff(heights.round(1)).round(1).tolist())


def _truth(heights: Array) -> str:
    points = [*range(0, POINTS, 6), POINTS - 1]
    return "M" + " ".join(f"{2 * point + 1},{heights[point]:.1f}" for point in points)


def _dots(rows: pd.DataFrame) -> str:
    places = np.column_stack([WIDTH * rows.X, _outcome(rows.Y.to_numpy())])
    return "".join(f"M{x},{y}h0" for x, y in np.rint(places).astype(int).tolist())


TRUE_CURVES = (*(_truth(_outcome(means)) for means in MEANS.T), _truth(_propensity(PROPENSITY)))


class Canvas:
    """The rows of one dataset, ready for any fit to be drawn over them."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows[:MOST_DOTS]
        self.some = f" Dots: {MOST_DOTS} of {len(rows):,} rows." if len(rows) > MOST_DOTS else ""
        self._dots: dict[int, list[tuple[str, float, str]]] = {}

    def dots(self, part: int) -> list[tuple[str, float, str]]:
        """A fold's own rows stand out."""
        if part not in self._dots:
            own = self.rows.fold == part + 1
            groups = [(self.rows, 0.4)] if part == WHOLE else [(self.rows[~own], 0.16), (self.rows[own], 0.9)]
            self._dots[part] = [
                (colour, opacity, _dots(rows[rows.A.eq(arm)]))
                for (rows, opacity), (arm, colour) in product(groups, enumerate(ARMS))
            ]
        return self._dots[part]

    def drawn(self, fitted: Fit, part: int) -> Markup:
        outcome, propensity = fitted.outcome[:, :, part, 0], 1 / fitted.weight[:, 1, part, 0]
        lines = map(_line, (*_outcome(outcome.T), _propensity(propensity)))
        curves = zip((*ARMS, "currentColor"), lines, TRUE_CURVES, strict=True)
        title = "One dataset's fitted curves" if part == WHOLE else f"Fitted without fold {part + 1}, the strong dots"
        return TEMPLATE.fits(title, self.some, self.dots(part), curves, ARMS)


def fitted_curves(study: Learned, cells: list[Cell]) -> LiveHtml:
    """The first dataset at every position of the live controls. With cross-fitting, the fits for its first fold."""
    canvas, data = Canvas(study.dataset(study.n[0])), process.one(study.n[0], study.seed, 0)
    variants: dict[tuple[object, ...], str] = {}
    for bandwidth in study.bandwidth:
        fitted = fit(data, bandwidth)
        variants |= {(bandwidth, on): canvas.drawn(fitted, 0 if on else WHOLE) for on in study.cross_fit}
    return LiveHtml.of(["bandwidth", "cross_fit"], variants)
