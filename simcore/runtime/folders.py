"""Where the dashboard's files and the user's run-time files are, in a checkout and when installed."""

import os
import tempfile
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]
INSTALLED = (PACKAGE / "dashboard" / "app.py").exists()
DASHBOARD = PACKAGE / "dashboard" if INSTALLED else PACKAGE.parent


def home() -> Path:
    """The folder for run-time files. It may not exist yet, and may not be writable."""
    if chosen := os.environ.get("NUISANCE_LAB_HOME"):
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("nuisance-lab", appauthor=False) if INSTALLED else DASHBOARD / "cache"


def in_container() -> bool:
    """Whether this is the workshop image."""
    return bool(os.environ.get("NUISANCE_LAB_CONTAINER"))


def address_file() -> Path:
    """Where a container's server leaves its address for the health check. Not in home(), which containers may share."""
    return Path(tempfile.gettempdir(), "nuisance-lab.url")
