"""Start the workers, and compute the default lessons and charts, before the first visitor arrives."""

from simcore.charts.curves import coverage_spec
from simcore.charts.intervals import intervals_spec
from simcore.lessons import double_robust, own_graph, table2
from simcore.lessons.gallery import GALLERY
from simcore.lessons.live import REPLICATES, SIZES, SPAN
from simcore.studies.double_robust import DoubleRobust
from simcore.studies.own_graph import OwnGraph
from simcore.studies.table2 import TERMS, Table2
from simcore.ui.work import compute


def warm_up() -> None:
    compute(table2.first_screen, Table2(n=SIZES, replicates=REPLICATES))
    compute(double_robust.first_screen, DoubleRobust(n=double_robust.SIZES))
    compute(own_graph.board, GALLERY["stroke"].text, "", 0, REPLICATES, OwnGraph.level, OwnGraph.against)
    intervals_spec(len(TERMS), table2.BY), coverage_spec(TERMS, SPAN, ("confounded",))
