"""Our run of the published design, beside the published figures.

published.csv is aggregated from the saved results of A. Jordan Nafa (2022), "These Are Not the Effects You Are
Looking For", https://www.ajordannafa.com/blog/2022/statistical-adjustment-interpretation/, licensed CC BY-SA 4.0.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from simcore.lessons.table2.study import CONTROLS, Table2
from simcore.studies.performance import Estimates

KEYS = list(Table2.KEYS)
PUBLISHED_REPLICATES = 500


def published() -> pd.DataFrame:
    """Coverage, and the mean absolute error of the intervals that missed, in each of the 30 cells."""
    table = pd.read_csv(Path(__file__).with_suffix(".csv"))
    table["coverage_mcse"] = np.sqrt(table.coverage * (1 - table.coverage) / PUBLISHED_REPLICATES)
    return table.set_index(KEYS).add_prefix("published_").reset_index()


def beside_published(summary: pd.DataFrame) -> pd.DataFrame:
    """Adds the published cells, and `gap`: the difference in coverage, in Monte Carlo errors of that difference."""
    table = summary.merge(published(), on=KEYS)
    hits = table.coverage * table.replicates + table.published_coverage * PUBLISHED_REPLICATES
    share = hits / (table.replicates + PUBLISHED_REPLICATES)
    mcse = np.sqrt(share * (1 - share) * (1 / table.replicates + 1 / PUBLISHED_REPLICATES))
    return table.assign(gap=(table.coverage - table.published_coverage) / mcse.where(mcse != 0, 1))


def miss_rates(estimates: Estimates) -> pd.DataFrame:
    """The source's headline figures: each control's misses with U → Z on, pooled over n."""
    rows, cells = [], published().query("confounded")
    for term in CONTROLS:
        theirs = cells[cells.term == term]
        missed = 1 - theirs.published_coverage
        rows.append(
            {
                "term": term,
                **estimates.where(confounded=True, term=term).pooled_misses(),
                "published_miss_rate": missed.mean(),
                "published_miss_mean_abs_error": np.average(theirs.published_miss_mean_abs_error, weights=missed),
            }
        )
    return pd.DataFrame(rows)
