"""Drives the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SQUALL_BUILD", ROOT / "build-test"))
SQUALL = BUILD / "bin" / "squall"
REFERENCE = Path(os.environ.get("SQUALL_REFERENCE_DATA", ROOT.parent / "shared"))

TURBO = {"name": "turbo", "type": "kcp", "preset": "turbo"}
INPUT = {"name": "input", "rate": 50, "arrival": "poisson", "size": 100}


class Squall:
    """Runs the program in a directory of its own."""

    def __init__(self, directory, command=(SQUALL,)):
        self.directory = directory
        self.command = command

    def __call__(self, *arguments, status=0):
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            cwd=self.directory,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
        )
        assert done.returncode in (status if isinstance(status, tuple) else [status]), done.stdout + done.stderr
        return done

    def start(self, *arguments):
        return subprocess.Popen(
            [*self.command, *map(str, arguments)],
            cwd=self.directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def scenario(self, file="s.json", **keys):
        """Writes a small scenario with these keys changed, and returns its name."""
        usual = {"duration": "5s", "runs": 2, "transports": [TURBO], "traffic": [INPUT]}
        (self.directory / file).write_text(json.dumps(usual | keys))
        return file

    def cells(self, *arguments, status=0):
        return json.loads(self("run", *arguments, "--json", "-", status=status).stdout)["cells"]

    def read(self, name):
        return (self.directory / name).read_text()


@pytest.fixture
def squall(tmp_path):
    return Squall(tmp_path)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    from browsing import chromium

    with chromium(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


def assert_is_short(text):
    lines = text.splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 100 and "\nNext, " in text, text


def reference(path):
    """Measurements of other people's code, which are not part of this repository."""
    if not (REFERENCE / path).exists():
        assert not (os.environ.get("CI") and REFERENCE.is_dir()), f"the reference data lacks {path}"
        pytest.skip(f"no reference data for {path}; set SQUALL_REFERENCE_DATA")
    return REFERENCE / path
