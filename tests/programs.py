"""Scenarios whose programs are a few lines of Python."""

import sys
import textwrap

PRELUDE = """
import ctypes, errno, os, select, signal, socket, struct, subprocess, sys, threading, time
SERVER = ("127.0.0.1", 9000)
libc = ctypes.CDLL(None, use_errno=True)
def udp(family=socket.AF_INET): return socket.socket(family, socket.SOCK_DGRAM)
def took(act):
    start = time.monotonic()
    act()
    return round(1000 * (time.monotonic() - start))
def error_of(act):
    try:
        act()
    except OSError as error:
        return errno.errorcode[error.errno]
"""
ECHO = """
s = udp(socket.AF_INET6); s.bind(("::", 9000))
while True: s.sendto(*s.recvfrom(65536))
"""


def end(squall, name, code, **keys):
    """`code` is Python, or else a command."""
    if isinstance(code, list):
        return {"command": code} | keys
    (squall.directory / f"{name}.py").write_text(PRELUDE + textwrap.dedent(code))
    return {"command": [sys.executable, "-S", f"{name}.py", "{client}"]} | keys


def programs(squall, client, server=ECHO, of_client={}, of_server={}, options={}, **keys):
    transport = {
        "type": "program",
        "server": end(squall, "server", server, **of_server),
        "client": end(squall, "client", client, **of_client),
    }
    usual = {"runs": 1, "drain": "1s", "link": {"delay": "20ms"}, "traffic": []}
    if "client_computer" in keys:
        keys["client"] = keys.pop("client_computer")
    return squall.scenario(transports=[transport | options], **usual | keys)


def play(squall, *arguments, status=0, **keys):
    """Gives the cell of one run, whose logs are then in out/seed1."""
    [cell] = squall.cells(programs(squall, *arguments, **keys), "--allow-plugins", "--output", "out", status=status)
    return cell


def log(squall, name="client0"):
    return [line.split(" ms  ", 1)[1] for line in squall.read(f"out/seed1/{name}.log").splitlines()]


def printed(squall, *arguments, **keys):
    cell = play(squall, *arguments, **keys)
    assert cell["findings"] == []
    return log(squall)
