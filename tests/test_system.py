"""What the system around the program does to it: signals, full disks and Slurm."""

import os
import re
import resource
import signal
import socket
import subprocess
import time

import pytest
from conftest import ROOT, SQUALL
from test_fit import made_up, usual, write_ping
from test_plugins import ON_SEND, plugin


@pytest.fixture
def server_port():
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        yield server.getsockname()[1]


def start_proxy(squall, server_port):
    process = squall.start("proxy", squall.scenario(), "--listen", "0", "--to", server_port, "--time", "30s")
    assert "forwarding" in process.stderr.readline()
    return process


def test_two_signals_at_once_as_from_timeout_keep_the_proxys_summary(squall, server_port):
    once = start_proxy(squall, server_port)
    once.terminate()
    summary = once.communicate()[0]
    twice = start_proxy(squall, server_port)
    # Stopped, it takes both before it can finish.
    for each in (signal.SIGSTOP, signal.SIGINT, signal.SIGTERM, signal.SIGCONT):
        twice.send_signal(each)
    assert twice.communicate()[0] == summary != "" and twice.returncode == 130


def test_an_interrupted_fit_writes_nothing(squall):
    log = write_ping(squall, made_up(usual))
    process = squall.start("fit", *[log] * 60, "--out", "o.json")
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=30)
    assert process.returncode == 130 and not (squall.directory / "o.json").exists()


def test_a_second_interrupt_a_moment_later_ends_it_at_once(squall):
    name = plugin(squall, (ON_SEND, ON_SEND + 'fputs("stuck\\n", stderr); while (now >= 0) continue;'))
    process = squall.start("run", name, "--allow-plugins", "--json", "r.json")
    assert process.stderr.readline() == "stuck\n"
    process.send_signal(signal.SIGINT)
    time.sleep(0.5)
    assert process.poll() is None
    process.send_signal(signal.SIGINT)
    assert process.wait(1) == 130 and not (squall.directory / "r.json").exists()


@pytest.mark.parametrize("flag", ["--trace", "--pcap", "--json", "--junit", "--report"])
def test_a_failed_write_gives_its_cause(squall, flag):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    def complaint(output, **how):
        command = [SQUALL, "run", squall.scenario(runs=1), flag, output]
        done = subprocess.run(command, cwd=squall.directory, stderr=subprocess.PIPE, text=True, **how)
        assert done.returncode == 2
        return done.stderr

    (squall.directory / "full.html").symlink_to("/dev/full")
    assert "full.html: cannot be written: No space left on device" in complaint("full.html")
    assert "big.html: cannot be written: File too large" in complaint("big.html", preexec_fn=limit_files)
    assert sorted(os.listdir(squall.directory)) == ["full.html", "s.json"]
    if flag != "--report":
        with open("/dev/full", "w") as full:
            assert "standard output: cannot be written: No space left on device" in complaint("-", stdout=full)


@pytest.mark.parametrize("printed", ["123", "123;cluster"])
def test_the_slurm_recipe_waits_for_the_jobs_id(printed):
    [recipe] = re.findall(r"```sh\n(job=.*?)```", (ROOT / "docs/searching.md").read_text(), re.S)
    sbatch = f'sbatch() {{ if [ "$1" = --parsable ]; then echo "{printed}"; else echo "$2"; fi; }}\n'
    assert subprocess.check_output(["sh", "-c", sbatch + recipe], text=True) == "--dependency=afterany:123\n"
