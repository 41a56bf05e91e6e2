"""Build the Dockerfile and use the image: `make image`.

With Docker this is the real thing. Without it, buildah builds and runs the same file as root, on a base made by
debootstrap. That does not exercise the real base image, port publishing, volumes or the health check's schedule.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import expect

from tests import harness

IMAGE, BASE = "nuisance-lab", "debian:bookworm-slim"
BUILDAH = ["buildah", "--storage-driver", "vfs"]
ANY_USER = "43210"


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def succeeds(*command: str) -> bool:
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def build_with_buildah() -> None:
    if missing := [tool for tool in ("buildah", "debootstrap") if not shutil.which(tool)]:
        raise SystemExit(f"No Docker engine is running. Start one, or install {' and '.join(missing)}.")
    if not succeeds(*BUILDAH, "inspect", "--type", "image", BASE):
        with tempfile.TemporaryDirectory() as folder:
            output(
                "debootstrap", "--variant=minbase", "--include=ca-certificates", "bookworm", root := f"{folder}/root"
            )
            container = output(*BUILDAH, "from", "scratch")
            output(*BUILDAH, "add", container, root, "/")
            output(*BUILDAH, "config", "--env", "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", container)
            output(*BUILDAH, "commit", "--rm", container, BASE)
    options = ["--isolation", "chroot", "--pull-never", "--format", "docker", "-t", IMAGE]
    if bundle := os.environ.get("SSL_CERT_FILE") or os.environ.get("PIP_CERT"):
        options += ["-v", f"{bundle}:/run/ca.pem:ro", "--build-arg=PIP_CERT=/run/ca.pem"]
        options += ["--build-arg=SSL_CERT_FILE=/run/ca.pem"]
    subprocess.run([*BUILDAH, "bud", *options, harness.ROOT], check=True)


@contextmanager
def built(port: int, lessons: Path) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """Three commands: to run a program in the image, to act as `docker run IMAGE`, and to check that one's health."""
    mount = ["-v", f"{lessons}:/lessons:ro"]
    if succeeds("docker", "info"):
        subprocess.run(["docker", "build", "-t", IMAGE, harness.ROOT], check=True)
        run = ["docker", "run", "--rm", "--user", ANY_USER]
        name = f"{IMAGE}-{port}"
        _, *check = json.loads(output("docker", "inspect", IMAGE))[0]["Config"]["Healthcheck"]["Test"]
        yield (
            [*run, "--entrypoint=", IMAGE],
            [*run, "--name", name, *mount, "-p", f"127.0.0.1:{port}:{port}", IMAGE],
            ["docker", "exec", name, *check],
        )
    else:
        build_with_buildah()
        config = json.loads(output(*BUILDAH, "inspect", "--type", "image", IMAGE))["Docker"]["config"]
        assert (
            config["User"] not in ("", "0", "root") and config["Healthcheck"] and list(config["Volumes"]) == ["/data"]
        )
        container = output(*BUILDAH, "from", "--pull-never", IMAGE)
        try:
            run = [*BUILDAH, "run", "--isolation", "chroot", "--user", ANY_USER, *mount, container, "--"]
            yield run, [*run, *config["Entrypoint"]], [*run, *config["Healthcheck"]["Test"][1:]]
        finally:
            output(*BUILDAH, "rm", container)


def use(server: harness.Server) -> None:
    with harness.chromium() as browser:
        page, outside = browser.new_page(), []
        page.on(
            "request", lambda r: None if r.url.startswith((server.url, "blob:", "data:")) else outside.append(r.url)
        )
        harness.open_every_page(page, server.url)
        page.goto(f"{server.url}/coffee")
        expect(page.locator(".nl-told")).to_contain_text("A survey finds", timeout=60_000)
        page.goto(f"{server.url}/exact-study?choice=brought&replicates=5")
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_text("Finished: 10 fits")).to_be_visible(timeout=120_000)
        page.goto(f"{server.url}/room")
        (key,) = re.findall(r"Host key: (\S+)", server.log)
        harness.become_host(page, key)  # which a server on loopback would not offer
        expect(page.get_by_text("will not outlast this container")).to_be_visible()
        assert not outside, outside


def lessons_in(folder: Path) -> Path:
    """A folder with one lesson file, which any user can read."""
    (lessons := folder / "lessons").mkdir()
    shutil.copy(harness.ROOT / "tests" / "stored" / "lesson-1.md", lessons / "coffee.md")
    lessons.chmod(0o755)
    (lessons / "coffee.md").chmod(0o644)
    return lessons


def main() -> None:
    port = harness.free_port()
    with (
        tempfile.TemporaryDirectory() as folder,
        built(port, lessons_in(Path(folder))) as (run, start, health_check),
    ):
        assert not output(
            *run, "find", "/usr/bin", "/opt", "-name", "*g++", "-o", "-name", "cc1plus", "-o", "-name", "stanc"
        )
        assert len(json.loads(output(*start, "table2", "--format", "json"))) == 30
        with harness.server(Path(folder), [*start, "--port"], port=port) as server:
            output(*health_check)
            use(server)
            started = psutil.Process(server.process.pid)
            next((child for child in started.children(True) if child.name() == "tini"), started).send_signal(
                signal.SIGTERM
            )
            server.process.wait(10)
            assert "Traceback" not in server.log, server.log
        assert not succeeds(*health_check)
    print(
        "The image runs a study, is healthy on another port, opens every page, finishes a Stan job and stops cleanly."
    )


if __name__ == "__main__":
    main()
