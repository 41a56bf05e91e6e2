"""Start the workers, and compute the default lessons and charts, before the first visitor arrives."""

from simcore.lessons.double_robust import words as double_robust
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.lessons.table2 import words as table2
from simcore.lessons.table2.study import TERMS, Table2
from simcore.lessons.your_graph import board as own_graph
from simcore.lessons.your_graph.gallery import GALLERY
from simcore.lessons.your_graph.study import OwnGraph
from simcore.render.curves import coverage_spec
from simcore.render.intervals import intervals_spec
from simcore.teaching.screen import REPLICATES, SIZES, SPAN
from simcore.ui.work import compute


def warm_up() -> None:
    compute(table2.first_screen, Table2(n=SIZES, replicates=REPLICATES))
    compute(double_robust.first_screen, DoubleRobust(n=double_robust.SIZES))
    compute(own_graph.board, GALLERY["stroke"].text, "", 0, REPLICATES, OwnGraph.level, OwnGraph.against)
    intervals_spec(len(TERMS), table2.BY), coverage_spec(TERMS, SPAN, ("confounded",))
