"""What a real server does as it starts. The browser and the address look-ups are stand-ins that only print."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests import harness
from tests.test_stan_jobs import until

STAND_INS = """
import sys, webbrowser
from streamlit import net_util
net_util.get_external_ip = net_util.get_internal_ip = lambda: print("Looked up an address", flush=True)
webbrowser.open = lambda url: print("Opened", url, flush=True)
"""
COMMAND = [sys.executable, "-c", f"{STAND_INS}from simcore.cli import main; main()"]
STREAMLIT = [sys.executable, "-c", f"{STAND_INS}from streamlit.web.cli import main; main()", "run", "app.py"]
DOCKERFILE = (harness.ROOT / "Dockerfile").read_text("utf-8")
DESKTOP = {"DISPLAY": ":0", "STREAMLIT_SERVER_HEADLESS": ""}


def test_a_desktops_browser_opens_once_at_the_servers_address(home):
    command = [*COMMAND, "--address", "0.0.0.0", "--port"]
    with harness.server(home, command, STREAMLIT_SERVER_BASE_URL_PATH="lab", HOME=str(home), **DESKTOP) as server:
        until(lambda: "Opened" in server.log)
        assert re.findall(r"Opened (\S+)", server.log) == [f"{server.url}/"]
        assert server.log.index(server.url) < server.log.index("Host key") < server.log.index("Opened")


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display")
def test_streamlit_run_on_a_server_prints_its_address_but_looks_nothing_up_and_opens_nothing(home):
    command = [*STREAMLIT, "--server.address", "0.0.0.0", "--server.port"]
    with harness.server(home, command, DISPLAY="", WAYLAND_DISPLAY="", STREAMLIT_SERVER_HEADLESS="") as server:
        assert not re.search("Looked up|Opened", server.log)
        assert server.url in server.log


def test_the_images_health_check_follows_the_port_and_no_browser_opens(home, tmp_path):
    settings = dict(pair.split("=") for pair in re.findall(r"^ENV (.*CONTAINER.*)", DOCKERFILE, re.M)[0].split())
    image = DESKTOP | settings | {"NUISANCE_LAB_HOME": str(home), "TMPDIR": str(tmp_path)}
    _, *check = json.loads(re.findall(r"^HEALTHCHECK .*\s+CMD (.*)", DOCKERFILE, re.M)[0])

    def healthy():
        return subprocess.call([sys.executable, *check], env=os.environ | image, cwd=harness.ROOT) == 0

    with harness.server(home, [*COMMAND, "--port"], **image) as server:
        assert healthy()
        assert "Opened" not in server.log
    assert not healthy()
