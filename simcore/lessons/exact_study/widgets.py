"""The server's Stan installer, and the widget that sets Stan up."""

import time
from functools import cache
from pathlib import Path

import numpy as np
import streamlit as st

from simcore.runtime.folders import home
from simcore.stan.installer import Installer
from simcore.teaching.wording import duration
from simcore.ui.actions import attempt, show_problem
from simcore.ui.host import host_only, is_host
from simcore.ui.widgets import notice

STAGES = {  # of setting Stan up: what it does, its part of the progress bar, and the seconds that it often takes
    "starting": ("looking for a CmdStan", (0.0, 0.05), 5),
    "downloading": ("downloading CmdStan and its compiler", (0.05, 0.4), 60),
    "compiling": ("compiling the model, which takes two or three minutes", (0.4, 0.95), 150),
}


def stan_installer() -> Installer:
    return _installer(home())


@cache
def _installer(folder: Path) -> Installer:
    return Installer()


def _setting_up(stage: str, seconds: float) -> tuple[float, str]:
    """A progress bar's share and text, so many seconds into a stage."""
    doing, part, usual = STAGES[stage]
    return float(np.interp(seconds, [0, usual], part)), f"Setting Stan up: {doing} ({duration(seconds)} so far)."


def set_up() -> None:
    """For a server without Stan: the host's button, or the progress that everyone sees."""
    installer = stan_installer()
    if under_way := installer.stage():
        stage, since = under_way
        st.progress(*_setting_up(stage, time.time() - since))
    elif is_host():
        label = "Try again" if installer.failure else "Set Stan up"
        st.button(label, key="set-up", type="primary", on_click=attempt("set-up", host_only(installer.ask)))
        show_problem("set-up", keep=True)
        if installer.failure:
            notice(installer.failure)
        st.caption("Start needs Stan. Setting it up takes the internet, about 1 GB of disk and a few minutes.")
    else:
        st.caption(f"Start needs Stan, which the host {'could not' if installer.failure else 'can'} set up.")
