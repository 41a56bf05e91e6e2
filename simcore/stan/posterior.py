"""The Bayesian regression of stan/rowwise.stan, in the coordinates that stan/fast.stan samples."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from simcore.core.matrices import Array
from simcore.estimators.least_squares import least_squares, residual_df


@dataclass(frozen=True)
class Priors:
    """α ~ N(alpha_mean, alpha_sd) with the predictors centred; β ~ N(0, beta_sd); σ ~ Exponential(sigma_rate)."""

    alpha_mean: float
    alpha_sd: float
    beta_sd: Array
    sigma_rate: float

    @classmethod
    def scaled_to(cls, x: Array, y: Array) -> Self:
        """The published study's priors. `x` is (terms, rows)."""
        sd = y.std(ddof=1)
        return cls(y.mean(), 2 * sd, 2 * sd / x.std(axis=1, ddof=1), 1 / sd)


@dataclass(frozen=True)
class Posterior:
    """One dataset's posterior. Its parameters are ordered: each β, the intercept on the uncentred scale, then σ."""

    data: dict[str, Any]  # for fast.stan
    centre: Array  # the least-squares β and intercept
    spread: Array  # A, mapped to the same

    @classmethod
    def of(cls, x: Array, y: Array, priors: Priors | None = None) -> Self | None:
        """None if least squares cannot fit the rows. `x` is (terms, rows), and priors default to the scaled ones."""
        (k, n), values = x.shape, np.vstack([x, y])
        means = values.mean(axis=1)
        centred = values - means[:, None]
        fit = least_squares((centred @ centred.T)[..., None])
        if np.isnan(fit.residual_norm[0]):
            return None
        priors, df = priors or Priors.scaled_to(x, y), residual_df(n, k)
        centre, spread = np.append(fit.coefficients, means[-1]), np.zeros((k + 1, k + 1))
        spread[:k, :k], spread[k, k] = fit.inverse_factor[..., 0].T, n**-0.5
        prior_mean, prior_sd = np.append(np.zeros(k), priors.alpha_mean), np.append(priors.beta_sd, priors.alpha_sd)
        left, scales, right = np.linalg.svd(spread / prior_sd[:, None])
        data = {
            "P": k + 1,
            "df": df,
            "s": fit.residual_norm[0] / np.sqrt(df),
            "prior_mean": left.T @ ((prior_mean - centre) / prior_sd) / scales,
            "prior_sd": 1 / scales,
            "sigma_rate": priors.sigma_rate,
        }
        uncentre = np.eye(k + 1)
        uncentre[k, :k] = -means[:k]
        return cls(data, uncentre @ centre, uncentre @ spread @ right.T)

    def parameters(self, sampled: Array) -> Array:
        """fast.stan's (z, w) as the model's parameters. Both are (..., terms + 2)."""
        sigma = self.data["s"] * np.exp(sampled[..., -1:] / np.sqrt(2 * self.data["df"]))
        return np.concatenate([self.centre + sigma * (sampled[..., :-1] @ self.spread.T), sigma], axis=-1)

    def least_squares(self) -> tuple[Array, Array]:
        """Each parameter's least-squares estimate and standard error. σ has no standard error here."""
        s = self.data["s"]
        return np.append(self.centre, s), np.append(s * np.linalg.norm(self.spread, axis=1), np.nan)
