"""One fit: run Stan through cmdstanpy, and summarise the draws."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from arviz_stats.base import array_stats
from cmdstanpy import CmdStanMCMC, CmdStanModel, write_stan_json
from cmdstanpy.stanfit import RunSet

from simcore.core.matrices import Array
from simcore.estimators.least_squares import critical_value
from simcore.lessons.exact_study.requests import COLUMNS, RANKS, Request
from simcore.runtime.jobs.request import Fit
from simcore.sampling.streams import Purpose, stream
from simcore.stan.toolchain import Program, StanError, executable

SETTINGS: dict[str, Any] = {
    "chains": 4,
    "iter_warmup": 1000,
    "iter_sampling": 1000,
    "adapt_delta": 0.9,
    "max_treedepth": 12,
}

logging.getLogger("cmdstanpy").disabled = True  # it only logs what we record as diagnostics


class RelativePathsModel(CmdStanModel):
    """Runs Stan inside its output folder, whose name Stan then never sees: it would split the name at a comma."""

    def _run_cmdstan(self, runset: RunSet, idx: int, *arguments: Any, **options: Any) -> None:
        folder = Path(runset.csv_files[0]).parent
        command = [word.replace(f"{folder}{os.sep}", "") for word in runset.cmd(idx)]
        runset.cmd = lambda idx: command  # type: ignore[method-assign]
        with chdir(folder):
            super()._run_cmdstan(runset, idx, *arguments, **options)


@cache
def model(program: Program) -> CmdStanModel:
    compiled = RelativePathsModel(exe_file=executable(program))
    compiled.exe_info = cache(compiled.exe_info)  # type: ignore[method-assign]  # or each fit starts a process to ask
    return compiled


@contextmanager
def sample(program: Program, data: dict[str, Any], seed: int) -> Iterator[CmdStanMCMC]:
    """All chains run in one process. Each fit has its own folder: two that share one can read each other's draws."""
    with tempfile.TemporaryDirectory() as folder:
        data_file = str(Path(folder).resolve() / "data.json")
        write_stan_json(data_file, data)
        try:
            result = model(program).sample(
                data_file,
                seed=seed,
                output_dir=folder,
                parallel_chains=1,
                force_one_process_per_chain=False,
                show_progress=False,
                refresh=SETTINGS["iter_sampling"],
                sig_figs=6,
                **SETTINGS,
            )
        except RuntimeError as error:
            raise StanError(str(error).split("Command and")[0]) from error  # what follows is cmdstanpy's advice
        yield result


def fit(request: Request, number: int) -> Fit:
    """The request's fit of this number. It depends on nothing else."""
    confounded, n, replicate = key = request.key(number)
    posterior, truth = request.problem(*key)
    if posterior is None:
        failed = np.full((len(truth), len(COLUMNS)), np.nan)
        failed[:, COLUMNS.index("truth")] = truth
        return Fit(number, *key, failed)

    seed = int(stream(request.study.seed, Purpose.SAMPLER, confounded, n, replicate).integers(2**31))
    with sample("fast", posterior.data, seed) as result:
        output, names = result.draws().swapaxes(0, 1), result.column_names
    draws = np.moveaxis(posterior.parameters(output[..., -len(truth) :]), -1, 0)
    ols, ols_se = posterior.least_squares()
    half = critical_value(posterior.data["df"], request.study.level) * ols_se
    columns = summarise_draws(draws, truth, request.study.level) | {
        "ols_estimate": ols,
        "ols_se": ols_se,
        "ols_lower": ols - half,
        "ols_upper": ols + half,
        "divergences": output[..., names.index("divergent__")].sum(),
        "treedepth_hits": (output[..., names.index("treedepth__")] >= SETTINGS["max_treedepth"]).sum(),
    }
    return Fit(number, *key, np.column_stack(np.broadcast_arrays(*(columns[name] for name in COLUMNS))), draws)


def summarise_draws(draws: Array, truth: Array, level: float) -> dict[str, Array]:
    """`draws` is (parameters, chains, draws). R-hat and ESS are the rank-normalised, split-chain ones."""
    pooled = draws.reshape(len(draws), -1)
    lower, upper = np.quantile(pooled, [(1 - level) / 2, (1 + level) / 2], axis=1)
    thinned = pooled[:, :: pooled.shape[1] // RANKS][:, : RANKS - 1]  # far enough apart to be independent
    return {
        "truth": truth,
        "estimate": pooled.mean(axis=1),
        "se": pooled.std(axis=1, ddof=1),
        "lower": lower,
        "upper": upper,
        "rhat": array_stats.rhat(draws),
        "ess": array_stats.ess(draws),
        "rank": (thinned < truth[:, None]).sum(axis=1),
    }
