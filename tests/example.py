"""The lesson in docs/architecture.md, added as its reader would add it."""

import re
import shutil

from tests.support import ROOT

(SOURCE,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.DOTALL)


def project_with(folder, **lessons):
    """A copy of the project, with a new folder for each of these lessons' sources."""
    for name in ("simcore", "pages", "stan", ".streamlit"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "app.py", folder)
    for name, source in lessons.items():
        (folder / "simcore" / "lessons" / name).mkdir()
        (folder / "simcore" / "lessons" / name / "__init__.py").write_text(source, "utf-8")
    return folder
