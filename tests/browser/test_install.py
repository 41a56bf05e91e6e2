"""The package as users get it. Its dependencies come from this environment; it comes from the wheel or from git."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import harness


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=harness.ROOT).splitlines():
        if (harness.ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(harness.ROOT / name, folder / name)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m test"):
        run("git", *command.split(), cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_package_runs_outside_the_checkout(source, repository, tmp_path, home, visit):
    pip, python, script = [sys.executable, "-m", "pip"], tmp_path / "env/bin/python", tmp_path / "env/bin/nuisance-lab"
    target = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", tmp_path, repository)
        (target,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env", symlinks=True)
    run(*pip, "--python", python, "install", "--no-deps", target)
    packages = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
    assert [path.name for path in packages.iterdir() if path.suffix != ".dist-info"] == ["simcore"]
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    assert run(python, "-c", "import simcore; print(simcore.__file__)", cwd=tmp_path).startswith(str(packages))
    assert len(json.loads(run(script, "table2", "--format", "json", cwd=tmp_path))) == 30
    with harness.server(home, [script, "--port"], cwd=tmp_path) as installed:
        page = visit(f"{installed.url}/table2?tab=published")
        expect(page.get_by_text("of 30 coverages")).to_be_visible()
        expect(page.get_by_role("button", name="Deploy")).to_have_count(0)  # so its own configuration was read
