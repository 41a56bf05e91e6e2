"""The words on the screen of a graph's simulation."""

from simcore.studies.own_graph import OwnGraph
from simcore.studies.performance import Cell
from simcore.teaching import coverage, graph_screen
from simcore.teaching.coverage import Conclusion
from simcore.teaching.wording import percent


def conclude(cells: list[Cell], study: OwnGraph) -> Conclusion:
    effect, footnote = f"{study.against} effect", graph_screen.footnote(cells[0], study)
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
