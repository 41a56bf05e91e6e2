"""Run benchmarks by name, or the usual ones. Each prints a ratio to a baseline measured in the same run."""

import os
import sys
import tempfile
from importlib import import_module

from simcore.stan import toolchain

os.environ["NUISANCE_LAB_STAN"] = str(toolchain.folder())
USUAL = ["table2", "double_robust", "learned", "dag", "browser", "publish"]
USUAL += ["stan", "real_learners", "stalls", "load", "traffic", "features"]

with tempfile.TemporaryDirectory() as folder:
    os.environ["NUISANCE_LAB_HOME"] = folder
    for name in sys.argv[1:] or USUAL:
        print(f"\n{name}")
        import_module(f"benchmarks.{name}").main()
