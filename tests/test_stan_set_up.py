"""Setting Stan up from a server, on real processes and the real lock, with nothing fetched or compiled."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from simcore import InputError
from simcore.runtime.jobs.queue import Queue
from simcore.stan import installer, toolchain
from tests.held_stan import command, gate
from tests.support import open_page, words
from tests.tasks import gone, until


@pytest.fixture(autouse=True)
def without_stan(tmp_path, monkeypatch):
    monkeypatch.setenv("NUISANCE_LAB_STAN", str(tmp_path / "stan"))
    monkeypatch.setenv("GATE", str(tmp_path))
    monkeypatch.setattr(installer, "COMMAND", command("install"))


@pytest.fixture
def setting_up():
    with Queue().serving(chore=(chore := installer.Installer())):
        yield chore


def test_each_stage_shows_and_asking_twice_installs_once(setting_up):
    for name, stage in (("download", "downloading"), ("compile", "compiling")):
        setting_up.ask()
        gate(name).process()
        assert setting_up.stage()[0] == stage
        gate(name).open()
    until(lambda: not setting_up.asked)
    assert (toolchain.ready(), setting_up.stage(), setting_up.failure) == (True, None, "")
    assert len(gate("download").starts()) == 1


@pytest.mark.parametrize(("fault", "said"), [("offline", "Check the network"), ("full", "Free some space")])
def test_a_failure_names_its_cause_and_can_be_tried_again(setting_up, tmp_path, monkeypatch, fault, said):
    usage = shutil.disk_usage(tmp_path)._replace(free=0 if fault == "full" else 2**40)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    (tmp_path / fault).touch()
    gate("download").open(), gate("compile").open()
    setting_up.ask()
    until(lambda: not setting_up.asked)
    assert said in setting_up.failure
    assert (toolchain.ready(), setting_up.stage()) == (False, None)
    setting_up.ask()
    until(toolchain.ready)
    assert setting_up.failure == ""


def test_a_terminals_set_up_shows_as_progress_and_the_server_takes_over_if_it_is_killed(setting_up):
    with subprocess.Popen(command("install")) as terminal:
        try:
            gate("download").process()
            assert setting_up.stage()[0] == "downloading"
        finally:
            terminal.kill()
    with ThreadPoolExecutor(8) as viewers:
        assert set(viewers.map(lambda _: setting_up.stage(), range(200))) == {None}
    gate("download").open(), gate("compile").open()
    setting_up.ask()
    until(toolchain.ready)


def test_a_server_that_is_asked_during_a_terminals_set_up_builds_nothing_itself(setting_up):
    with subprocess.Popen(command("install")):
        gate("download").process()
        setting_up.ask()
        gate("download").open(), gate("compile").open()
    until(lambda: not setting_up.asked)
    assert (toolchain.ready(), setting_up.failure, len(gate("compile").starts())) == (True, "", 1)


def test_set_up_ends_with_the_server():
    with Queue().serving(chore=(chore := installer.Installer())):
        chore.ask()
        process = gate("download").process()
    assert gone([process])
    assert toolchain.stage() is None


def test_a_folder_that_stan_cannot_use_is_refused_at_once(setting_up, tmp_path, monkeypatch):
    monkeypatch.setenv("NUISANCE_LAB_STAN", str(tmp_path / "My Stan"))
    with pytest.raises(InputError, match="plainer path"):
        setting_up.ask()
    assert setting_up.stage() is None


def test_the_server_checks_who_clicked_whatever_the_browser_was_shown(monkeypatch):
    monkeypatch.setattr("simcore.ui.host.shared", lambda: False)
    page = open_page("exact_study")
    assert page.button(key="start").disabled
    monkeypatch.setattr("simcore.ui.host.shared", lambda: True)
    page.button(key="set-up").click().run()
    assert "which the host can set up" in words(page)
    assert not page.get("progress")
    assert [button.key for button in page.button] == ["start"]
