"""One Stan fit up close."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simcore.lessons.exact_study.results import Results
from simcore.render.vega import pack
from simcore.runtime.jobs.store import Job, Store
from simcore.teaching import markup
from simcore.teaching.wording import counted, level_percent, number

THIN = 4  # a trace shows every fourth draw


def fit_label(job: Job, fit: int) -> str:
    confounded, n, replicate = job.request.key(fit)
    text = f"{job.request.switched(confounded)}, n = {n:,}, replicate {replicate:,}"
    return text if replicate == 1 else f"{text} (flagged)"  # a later fit's draws are kept only then


@dataclass(frozen=True)
class UpClose:
    table: pd.DataFrame
    html: str
    traces: dict[str, bytes]
    posteriors: dict[str, tuple[bytes, bool]]  # with whether the interval contains the truth


def up_close(job: Job, fit: int) -> UpClose:
    store = Store()
    keys, values = store.fits(job, fit)
    table = Results(job.request, keys, values).estimates()
    draws = dict(zip(job.request.parameters, store.draws(job, fit), strict=True))
    hit = table.truth.between(table.lower, table.upper)
    traces, posteriors = {}, {}
    for name, truth, covers in zip(table.term, table.truth, hit, strict=True):
        chains = draws[name]
        chain, draw = np.indices(chains.shape)[:, :, ::THIN].reshape(2, -1) + 1
        traces[name] = pack(pd.DataFrame({"chain": chain, "draw": draw, "value": chains[:, ::THIN].ravel()}))
        density, edges = np.histogram(chains, 24, density=True)
        curve = pd.DataFrame({"value": (edges[1:] + edges[:-1]) / 2, "density": density, "truth": truth})
        posteriors[name] = pack(curve), covers
    columns = {
        "Parameter": list(table.term),
        "Truth": list(map(number, table.truth)),
        "Posterior mean": list(map(number, table.estimate)),
        "SD": list(map(number, table.se)),
        f"{level_percent(job.request.study.level)} interval": [
            f"{markup.interval(row.lower, row.upper)} {'●' if covers else '✕'}"
            for row, covers in zip(table.itertuples(), hit, strict=True)
        ],
        "Least squares": list(map(number, table.ols_estimate)),
        "R-hat": list(map(number, table.rhat)),
        "Effective sample size": [number(size, 0) for size in table.ess],
    }
    first = table.iloc[0]
    caption = f"{counted(int(first.divergences), 'divergence')}, {counted(int(first.treedepth_hits), 'tree-depth hit')}"
    html = markup.table(columns, f"{'Flagged' if first.flagged else 'Healthy'}: {caption}")
    return UpClose(table, html, traces, posteriors)
