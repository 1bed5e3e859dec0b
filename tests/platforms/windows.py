"""The zip under Wine, beside Debian 13's program. scripts/platforms runs this."""

import json
import os
import re
import socket
import subprocess
import zipfile
from pathlib import Path

import pytest

from conftest import ROOT, TURBO, Squall

DEBIAN_13 = Path(os.environ["SQUALL_DEBIAN_13"])
AWKWARD = "Zoë's 游戏 files"
BUNDLED = sorted(
    str(path.relative_to(ROOT / "scenarios").with_suffix(""))
    for path in (ROOT / "scenarios").rglob("*.json")
    if "schema" not in path.name
)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked") / AWKWARD
    zipfile.ZipFile(ROOT / "dist/squall-windows.zip").extractall(folder)
    # While this server lasts, each program starts at once.
    Path(os.environ["WINEPREFIX"]).mkdir(exist_ok=True)
    subprocess.run(["wineserver", "--persistent"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    subprocess.run(["wineboot"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    yield folder / "squall.exe"
    subprocess.run(["wineserver", "--kill"])


@pytest.fixture
def windows(program, tmp_path):
    (tmp_path / AWKWARD).mkdir()
    return Squall(tmp_path / AWKWARD, ["env", "LC_ALL=C.UTF-8", "wine", program])


@pytest.fixture
def linux(windows):
    inside = "/" / windows.directory.relative_to(DEBIAN_13)
    return Squall(windows.directory, ["chroot", DEBIAN_13, "env", "-C", inside, "/squall/build/bin/squall"])


def without_charts(path):
    """Each system's page has its own build of Chart.js."""
    content = path.read_bytes()
    for root in (Path("/"), DEBIAN_13):
        content = content.replace((root / "usr/share/javascript/chart.js/chart.min.js").read_bytes().strip(), b"")
    return content


@pytest.fixture
def alike(windows, linux):
    """Runs a command on both, and gives what it printed. That and these files must be the same."""

    def run(*arguments, files=(), status=(0, 1)):
        outcomes = []
        for system in (linux, windows):
            for name in files:
                (system.directory / name).unlink(missing_ok=True)
            done = system(*arguments, status=status)
            # PowerShell has its own way to go on with a command.
            told = done.stdout.replace(" `\n", " \\\n")
            outcomes.append([done.returncode, told, *[without_charts(system.directory / n) for n in files]])
        assert outcomes[0] == outcomes[1]
        return outcomes[1][1]

    return run


def test_it_needs_only_what_windows_has(program):
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", program], text=True)
    needed = {name.lower() for name in re.findall(r"DLL Name: (\S+)\.dll", headers)}
    assert "kernel32" in needed and needed <= {"advapi32", "kernel32", "msvcrt", "mswsock", "winmm", "ws2_32"}
    assert {"enet.txt", "ngtcp2.txt"} <= {path.name for path in (program.parent / "manual/notices").iterdir()}


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_scenario_gives_the_same_bytes(alike, name):
    alike("run", name, "--runs", 1, "--json", "r.json", files=["r.json"])


def test_from_init_to_a_report(alike, windows):
    assert "squall run 'é x.json'" in windows("init", "é x.json").stdout
    outputs = ["ré sumé.html", "r.md", "r.csv"]
    told = alike("run", "é x.json", "--runs", 2, "--details", *[f"--report={name}" for name in outputs], files=outputs)
    assert "It ran ENet 1.3.18 and ngtcp2 1.11.0." in told


def test_shards_are_merged_and_gated(alike, windows, linux):
    name = windows.scenario(link={"loss": "5%"})
    windows("run", name, "--shard", "1/2", "--json", "part é1.json")
    linux("run", name, "--shard", "2/2", "--json", "part é2.json")
    alike("report", "part é1.json", "part é2.json", "--json", "whole.json", files=["whole.json"], status=0)
    assert "Nothing changed" in windows("report", "part*.json", "--baseline", "whole.json").stdout


def test_the_searches_give_the_same_bytes(alike, windows):
    brief = ["--runs", 2, "--set", "duration=3s", "--json", "r.json"]
    assert "--set" in alike("explain", "tuning", *brief, files=["r.json"])
    alike("tune", "tuning", *brief, files=["r.json"])
    windows("init")
    alike("hunt", "scenario.json", "--cases", 100, status=0)
    assert "BROKEN" in windows("hunt", "mercury/bigworld", "--cases", 3000, "--out", "é found", status=1).stdout
    found = next((windows.directory / "é found").glob("*.json"))
    alike("run", f"é found/{found.name}", status=1)


def test_a_log_is_fitted_as_powershell_saves_it(alike, windows):
    replies = [
        "Request timed out." if n % 50 == 7 else f"Reply from 192.0.2.1: bytes=32 time={30 + n * n % 17}ms TTL=57"
        for n in range(600)
    ]
    (windows.directory / "é ping.txt").write_bytes("\r\n".join(replies + [""]).encode("utf-16"))
    alike("fit", "é ping.txt", "--out", "é fit.json", files=["é fit.json"])


def test_quotes_that_windows_powershell_dropped_are_put_back(windows):
    name = windows.scenario()
    link = '{"loss":"5%","delay":{"min":"10ms","max":"30ms"},"keep_order":false}'
    assert windows.cells(name, "--set", "link=" + link.replace('"', "")) == windows.cells(name, "--set", "link=" + link)


def test_a_result_holds_no_absolute_path_and_replaces_an_old_one(windows):
    windows.scenario(transports=[{"type": "mercury", "checksum": "none"}], link={"corrupt": "50%", "trace": "t"})
    (windows.directory / "t").write_text("1\n")
    (windows.directory / "r.json").write_text("old")
    here = "Z:" + str(windows.directory).replace("/", "\\")
    windows("run", here + "\\s.json", "--set", f"link.trace={here}\\t", "--json", here + "\\r.json", status=1)
    assert "squall run s.json --set link.trace=t " in windows.read("r.json") and "Z:" not in windows.read("r.json")
    assert sorted(path.name for path in windows.directory.iterdir()) == ["r.json", "s.json", "t"]


def build_go(folder):
    for system, name in (("linux", "protocol"), ("windows", "protocol.exe")):
        command = ["go", "build", "-o", name, "protocol.go", "squall.go"]
        subprocess.run(command, cwd=folder, env=os.environ | {"GOOS": system, "CGO_ENABLED": "0"}, check=True)


def test_a_process_gives_the_same_bytes_and_its_crash_is_told(alike, windows):
    assert "Build: & 'é p/build.cmd'" in windows("init", "--plugin", "go", "é p/s.json").stdout
    folder = windows.directory / "é p"
    build_go(folder)
    run = ["run", "é p/s.json", "--allow-plugins", "--transport", "mine", "--runs", 2, "--set", "duration=3s"]
    alike(*run, "--json", "r.json", files=["r.json"], status=0)
    alike("hunt", "é p/s.json", "--allow-plugins", "--transport", "mine", "--cases", 10)

    source = (folder / "protocol.go").read_text()
    plant = '\nfunc init() { panic(strings.Join(os.Args[1:], "|")) }\n'
    (folder / "protocol.go").write_text(source.replace("import (", 'import (\n"os"\n"strings"', 1) + plant)
    build_go(folder)
    words = ["./protocol", 'a "b" \\', "é\\\\"]
    [cell] = windows.cells(*run[1:], "--set", "transports.command=" + json.dumps(words), status=1)
    assert "exit status 2" in cell["violations"][0]["detail"] and "|".join(words[1:]) in cell["violations"][0]["detail"]
    assert "cannot be started" in windows(*run, "--set", 'transports.command=["./none"]', status=2).stderr


def test_what_needs_linux_says_so(windows):
    windows("run", windows.scenario(runs=1), "--pcap", "run.pcap")
    end = {"command": ["game.exe"], "forbid": ["DESYNC"]}
    name = windows.scenario(transports=[{"type": "program", "server": end, "client": end}], traffic=[])
    assert "WSL" in windows("run", name, "--allow-plugins", status=2).stderr
    plugin = windows.scenario(transports=[TURBO, {"type": "plugin", "path": "mine.so"}])
    for command in (
        ["fit", "run.pcap", "--out", "f.json"],
        ["run", plugin, "--allow-plugins"],
        ["init", "--plugin", "c", "c/s.json"],
    ):
        assert "WSL" in windows(*command, status=2).stderr


def test_the_proxy_delays_real_datagrams(windows):
    with socket.socket(type=socket.SOCK_DGRAM) as server, socket.socket(type=socket.SOCK_DGRAM) as client:
        server.bind(("127.0.0.1", 0))
        name = windows.scenario("é link.json", link={"delay": "50ms"})
        proxy = windows.start("proxy", name, "--listen", 0, "--to", server.getsockname()[1], "--time", "3s")
        port = int(re.search(r"from 127.0.0.1:(\d+)", proxy.stderr.readline())[1])
        for each in (server, client):
            each.settimeout(2)
        for number in range(5):
            client.sendto(bytes([number]), ("127.0.0.1", port))
            server.sendto(*server.recvfrom(9))
            assert client.recv(9) == bytes([number])
        assert "50." in proxy.communicate()[0] and proxy.returncode == 0
