from typing import Any

import click

from simcore.teaching.command import MEASURES, given, report, study_options


@click.command()
@study_options
@click.option("--design", metavar="workshop|kang-schafer", help="The process that makes the data.  [default: workshop]")
@click.option("--outcome-sd", metavar="S", help="The SD of the outcome's noise.  [default: 1]")
@click.option("--bound", metavar="B", help="Clip propensities to [B, 1 − B].  [default: 0, no clipping]")
@click.option("--propensity-interaction", metavar="C", help="What the wrong propensity model drops.  [default: -0.4]")
@click.option("--outcome-interaction", metavar="C", help="What the wrong outcome model drops.  [default: 0.6]")
@click.option("--steepness", metavar="K", help="Above 1, overlap worsens.  [default: 1]")
@click.option("--confounding", metavar="G", help="The strength of an unmeasured confounder.  [default: 0]")
@click.option(
    "--estimators",
    metavar="aipw,tmle",
    help="Any of aipw, tmle (the linear update), regression, ipw and, for Kang-Schafer, bounded_tmle.  [default: all]",
)
def double_robust(form: str, estimates: bool, **settings: Any) -> None:
    """AIPW, TMLE, regression and IPW with right and wrong models.

    The default is 1000 datasets at n = 500 (1000 for Kang-Schafer), with 95% intervals.
    """
    from simcore.lessons.double_robust.study import DoubleRobust

    study = DoubleRobust(**given(settings))
    columns = ["n", "propensity", "outcome", "estimator", *MEASURES, "limit_bias", "median_abs_error"]
    report(study, form, estimates, [*columns, "clipped_share"] if study.bound else columns)
