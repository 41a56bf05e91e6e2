"""The reasons not to trust an estimate from a user's own data, in words."""

from simcore.estimators.average_effect import aipw_on_treated, wald
from simcore.estimators.bootstrap import FEWEST, RESAMPLES
from simcore.estimators.nuisance import OutcomeFit, PropensityFit
from simcore.estimators.overlap import MANY, Overlap, unmatched
from simcore.sampling.cells import Cells

FEW = 10  # effective rows in an arm, below which a Wald interval means little
NO_INTERVAL = "It rests on a learner alone, so it keeps that learner's bias and has no valid interval."
IN_SAMPLE = "Without cross-fitting, a flexible learner can bias the estimate and make its interval too narrow."
OVERFITTED = "A propensity learner that overfits can look like poor overlap, so compare a smoother one."


def poor_overlap(overlap: Overlap, cells: Cells, propensity: PropensityFit, fit: OutcomeFit, level: float) -> str:
    said = (
        f"These data cannot give the average effect: {overlap.unmatched_share:.0%} of the rows are of a kind that one "
        f"arm almost never has. Weighted, the treated count for about {overlap.effective_treated:,.0f} rows and the "
        f"untreated for {overlap.effective_untreated:,.0f}."
    )
    treated = cells.treated[0]
    lacks_controls = unmatched(treated, propensity) & (propensity.unbounded[0] > treated.mean())
    if lacks_controls[treated == 1].mean() > MANY:
        return f"{said} Study only the kinds of row that both arms have."
    effect = {name: value[0] for name, value in wald(*aipw_on_treated(cells, propensity, fit), level).items()}
    return (
        f"{said} The effect on the treated asks less of the data: by AIPW it is {effect['estimate']:,.5g} "
        f"({100 * level:g}% interval {effect['lower']:,.5g} to {effect['upper']:,.5g})."
    )


def weight_cautions(overlap: Overlap) -> list[str]:
    cautions = []
    if (fewest := min(overlap.effective_treated, overlap.effective_untreated)) < FEW:
        cautions.append(f"Weighted, one arm counts for only {fewest:.1f} rows: too few to trust the interval.")
    if overlap.clipped_share > MANY:
        cautions.append(
            f"The bound changed {overlap.clipped_share:.0%} of the propensities, which can bias the estimate and "
            "narrow its interval. Compare a smaller bound."
        )
    return cautions


def failed_resamples(failed: int) -> list[str]:
    said = f"{failed} of the {RESAMPLES} resamples could not be fitted"
    if RESAMPLES - failed < FEWEST:
        return [f'{said}, so there is no interval. Use fewer terms, or interval="sandwich".']
    if failed > MANY * RESAMPLES:
        return [f'{said}, and the rest may understate the spread. Compare interval="sandwich".']
    return []
