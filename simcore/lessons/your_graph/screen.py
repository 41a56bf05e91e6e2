"""The words on the screen of a graph's simulation."""

from simcore.studies.own_graph import OwnGraph
from simcore.studies.performance import Cell
from simcore.teaching import coverage, verdicts
from simcore.teaching.coverage import Conclusion, Score
from simcore.teaching.wording import percent


def score(cell: Cell, study: OwnGraph) -> Score:
    role = verdicts.brief(next(row for row in study.rows if row.term == cell.term))
    return Score(cell.term, coverage.spoiled_by_bias(cell, study.level), role, f"{study.against} effect")


def conclude(cells: list[Cell], study: OwnGraph) -> Conclusion:
    effect, reason = f"{study.against} effect", "a binary variable never varied, or copied another"
    footnote = coverage.footnote(study.level, cells[0], f"the row's {effect}", reason)
    if not cells[0].replicates:
        return Conclusion("No dataset could be fitted.", "Raise the sample size.", footnote)
    off = [cell for cell in cells if cell.limit_abs_error]
    if not off:
        return Conclusion(
            f"Every row settles on its {effect}.", "More data brings each estimate closer to it.", footnote
        )
    headline = f"No row settles on its {effect}."
    if sound := len(cells) - len(off):
        headline = f"{sound} of {len(cells)} rows {'settles' if sound == 1 else 'settle'} on the {effect}."
    if coverage.too_few(cells[0]):
        return Conclusion(headline, coverage.not_enough(cells[0]), footnote)
    worst = min(off, key=lambda cell: (cell.coverage, cell.expected_coverage))
    detail = f"{coverage.opening(worst)} coverage for {worst.term} is {percent(worst.coverage)}"
    if coverage.spoiled_by_bias(worst, study.level):
        return Conclusion(headline, f"{detail}, and tends to 0 as n grows.", footnote)
    return Conclusion(
        headline, f"{detail}. Its bias is still lost in the noise, but enough data would show it.", footnote
    )
