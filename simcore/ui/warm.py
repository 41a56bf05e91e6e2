"""Load the libraries and compute the default lessons before the first visitor arrives."""

import gc

from simcore.lessons import double_robust, table2
from simcore.lessons.live import REPLICATES, SIZES
from simcore.studies.double_robust import DoubleRobust
from simcore.studies.table2 import Table2


def warm_up() -> None:
    table2.first_screen(Table2(n=SIZES, replicates=REPLICATES))
    double_robust.first_screen(DoubleRobust(n=double_robust.SIZES))
    gc.freeze()  # what is loaded by now stays, so the collector need not look at it again
