"""What `squall fit` takes from the files that players send, and when it asks."""

import json
import os
import subprocess

import pytest
from conftest import SQUALL, reference

RTTS = [31, 35, None, 30, 44, 33, 38, None, 32, 36, 31, 34]


def read(squall, text, *flags):
    (squall.directory / "log").write_bytes(text if isinstance(text, bytes) else text.encode())
    done = squall("fit", "log", "--out", "s.json", "--json", "-", *flags, status=(0, 1))
    (log,) = json.loads(done.stdout)["logs"]
    assert done.returncode == bool(log["fit"]["misses"])
    return log


def refusal(squall, text, *flags):
    (squall.directory / "log").write_bytes(text if isinstance(text, bytes) else text.encode())
    return squall("fit", "log", "--out", "s.json", *flags, status=2).stderr


def lines(head, answered, lost, tail=""):
    """In a row, n counts from 1 and t is in seconds, two apart."""
    rows = [(answered if ms else lost).format(n=i + 1, t=2 * i, ms=ms) for i, ms in enumerate(RTTS)]
    return "\r\n".join([head, *rows, tail, ""])


TOOLS = {
    "hrping": lines(
        "Pinging game.example [192.0.2.7]\nwith 32 bytes data (60 bytes IP):",
        "From 192.0.2.7: bytes=60 seq={n:04x} TTL=57 ID=00ff time={ms}.000ms",
        "From 192.0.2.1: TTL expired in transit; bytes=56 seq={n:04x} TTL=64 ID=0001 time=1.000ms",
    ),
    "psping over TCP": lines(
        "TCP connect to 192.0.2.7:80:\n13 iterations (warmup 1) ping test:\n"
        "Connecting to 192.0.2.7:80 (warmup): from 192.0.2.9:5000: 900.00ms",
        "Connecting to 192.0.2.7:80: from 192.0.2.9:5000: {ms},00ms",
        "Connecting to 192.0.2.7:80: from 0.0.0.0:5000: \nThis operation returned because the timeout period expired.",
    ),
    "psping over ICMP": lines(
        "Pinging 192.0.2.7 with 32 bytes of data:\n13 iterations (warmup 1) ping test:\nReply from 192.0.2.7: 900.00ms",
        "Reply from 192.0.2.7: {ms}.00ms",
        "Request timed out.",
        "Ping statistics for 192.0.2.7:\n  Sent = 12, Received = 10, Lost = 2 (16% loss),",
    ),
    "test-connection 7": lines(
        "   Destination: 192.0.2.7\n\nPing Source Address Latency BufferSize Status\n  (ms) (B)\n---- ------",
        "{n:4} PC 192.0.2.7 {ms} 32 Success",
        "{n:4} PC * 0 32 TimedOut",
    ),
    "test-connection 5": lines(
        "Source Destination IPV4Address IPV6Address Bytes Time(ms)\n------ -----------",
        "PC game.example 192.0.2.7    32 {ms}",
        "Test-Connection : Testing connection to computer 'game.example' failed: Error due to lack of resources",
    ).encode("utf-16"),
    "pingplotter": lines(
        "Host Information\n1,router,192.0.2.1\n2,,-\n3,game.example,192.0.2.7\nSample Information",
        "3/4/2026 8:00:{t:02} PM,1,*,{ms}",
        "3/4/2026 8:00:{t:02} PM,1,*,*",
    ),
    "windows in a loop": lines(
        "",
        " 9:00:{t:02}.10\nPinging 192.0.2.7 with 32 bytes of data:\nReply from 192.0.2.7: bytes=32 time={ms}ms TTL=57",
        " 9:00:{t:02}.10\nPinging 192.0.2.7 with 32 bytes of data:\nRequest timed out.",
    ),
    "columns with a status": lines("ip,rtt_ms,status", "192.0.2.7,{ms},ok", "192.0.2.7,1000,Timed out"),
    "columns with a timeout's value": lines("ip,ping_ms,packet_loss", "192.0.2.7,{ms},0", "192.0.2.7,1000,1"),
    "columns with the router": lines("ip,router_ping_ms,game_ms", "192.0.2.7,1.{n},{ms}", "192.0.2.7,1,Timeout (1s)"),
    "columns with errors": lines("ping_ms,ip", "{ms},192.0.2.7", "#N/A,192.0.2.7"),
    "columns with jitter": lines("to,lag,jitter_ms", "192.0.2.7,{ms},1.{n}", "192.0.2.7,,1.0"),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_every_tool_gives_the_same_probes(squall, tool):
    log = read(squall, TOOLS[tool])
    assert log["format"] == tool.split()[0]
    assert (log["sent"], log["lost"], log["rtt_ms"]["min"], log["rtt_ms"]["p99"]) == (12, 2, 30, 44)
    assert log["host"].startswith("192.0.2.7")
    assert (log["interval_ms"] == 2000) == (tool in ("pingplotter", "windows in a loop"))
    assert read(squall, TOOLS[tool], "--target", "192.0.2.7") == log
    assert "no 192.0.2.8" in refusal(squall, TOOLS[tool], "--target", "192.0.2.8")


@pytest.mark.parametrize("tool", [tool for tool in TOOLS if tool not in ("pingplotter", "test-connection 5")])
def test_two_hosts_are_never_merged(squall, tool):
    text = TOOLS[tool].replace("192.0.2.7", "192.0.2.8") + TOOLS[tool]
    assert "has 2 hosts" in refusal(squall, text)
    assert read(squall, text, "--target", "192.0.2.7")["sent"] == 12


def test_the_router_gets_neither_the_blame_nor_the_fit(squall):
    router = "Reply from 192.168.1.1: bytes=32 time=2ms TTL=64\n"
    in_turn = lines("", router + "Reply from 192.0.2.7: bytes=32 time={ms}ms TTL=54", router + "Request timed out.")
    assert "line 7: does not say which host" in refusal(squall, in_turn, "--target", "192.0.2.7")
    assert "has 2 hosts" in refusal(squall, router + "Pinging 192.0.2.7 with 32 bytes of data:\nRequest timed out.\n")


def test_loss_that_a_row_tells_of_is_not_passed_over(squall):
    assert read(squall, "ping_ms\n" + "31\n35\n9999\n30\n" * 3)["lost"] == 3
    assert read(squall, "ping_ms\n" + "31\n35\n90\n30\n" * 3)["lost"] == 0
    assert "several probes" in refusal(squall, "loss_pct,avg_ms\n0,31\n20,35\n0,30\n")


REPORTS = {
    "mtr": "HOST: pc Loss% Snt Last Avg Best Wrst StDev\n 1.|-- 192.0.2.1 0.0% 200 1.0 1.5 0.9 7.0 0.5\n"
    " 2.|-- ??? 100.0 200 0.0 0.0 0.0 0.0 0.0\n 3.|-- game.example 3.0% 200 44.0 48.0 40.0 95.0 8.0\n",
    "mtr with -z -b": "HOST: pc Loss% Snt Last Avg Best Wrst StDev\n 1. AS??? r (192.0.2.1) 0.0% 200 1 1.5 0.9 7 0.5\n"
    " 2. AS64500 game.example (192.0.2.7) 3.0% 200 44.0 48.0 40.0 95.0 8.0\n",
    "mtr as CSV": "Mtr_Version,Start_Time,Status,Host,Hop,Ip,Loss%,Snt, ,Last,Avg,Best,Wrst,StDev,\n"
    "MTR.0.95,1700000000,OK,game.example,1,192.0.2.1,0.00,200,0,1.0,1.5,0.9,7.0,0.5\n"
    "MTR.0.95,1700000000,OK,game.example,2,game.example,3.00,200,6,44.0,48.0,40.0,95.0,8.0\n",
    "winmtr": "| Host - % | Sent | Recv | Best | Avrg | Wrst | Last |\n| 192.0.2.1 - 0 | 200 | 200 | 0 | 1 | 7 | 1 |\n"
    "| game.example - 3 | 200 | 194 | 40 | 48 | 95 | 44 |\n|___|\n WinMTR v0.92 GPL V2",
}


@pytest.mark.parametrize("report", REPORTS)
def test_totals_give_a_rough_fit_of_the_last_hop(squall, report):
    log = read(squall, REPORTS[report])
    assert (log["format"], log["sent"], log["lost"]) == (report.split()[0], 200, 6)
    assert "game.example" in log["host"] and "ROUGH" in log["remarks"][0]
    assert log["rtt_ms"] == {"min": 40, "mean": 48, "max": 95} and log["outages"] is None
    flow = {"name": "ping", "rate": 1, "size": 56, "reply": 56, "reliability": "unreliable"}
    keys = {"duration": "5h", "runs": 1, "transports": [{"type": "udp"}], "traffic": [flow]}
    (cell,) = squall.cells(squall.scenario(file="ping.json", link=log["fit"]["link"], **keys))
    assert cell["round_trip_ms"]["mean"] == pytest.approx(48, rel=0.05)
    assert cell["wire"]["dropped"] / cell["messages"]["sent"] == pytest.approx(0.03, rel=0.2)
    assert read(squall, REPORTS[report], "--target", "192.0.2.1")["rtt_ms"]["max"] == 7


def test_a_router_does_not_pass_for_a_silent_server(squall):
    silent = REPORTS["mtr"] + " 4.|-- ??? 100.0 200 0.0 0.0 0.0 0.0 0.0\n"
    assert "as far as hop 3, add --target game.example" in refusal(squall, silent)
    assert "second report" in refusal(squall, 2 * REPORTS["mtr"])


def test_a_column_in_doubt_is_asked_for_with_its_values(squall):
    said = refusal(squall, lines("n,a_ms,b_ms,jitter_ms", "{n},{ms},2{ms},1.{n}", "{n},,,1"))
    assert "--rtt-column 2 (a_ms) [31, 35, 30] or --rtt-column 3 (b_ms) [231, 235, 230]" in said
    assert "jitter" not in said and "--rtt-column 1" not in said
    said = refusal(squall, lines("", "10:00:{t:02}\tup\t{ms}", "10:00:{t:02}\tFalse\t2"))
    assert 'line 4: "False"' in said and " --" not in said


@pytest.mark.parametrize(
    "cells, longest",
    [
        ('"21" "39" "1,234"', 1234),
        ('"21,5" "39" "41,234"', 41.234),
        ('21.5 "1,234.5" 30', 1234.5),
        ("21 9.5 41.234", 41.234),
    ],
)
def test_the_column_settles_thousands(squall, cells, longest):
    rows = "".join(f"{second},{cell}\n" for second, cell in enumerate(cells.split()))
    assert read(squall, "t_s,rtt_ms\n" + rows)["rtt_ms"]["p99"] == longest


def test_thousands_that_nothing_settles_are_refused(squall):
    assert 'line 4: "1.234" may have decimals or thousands' in refusal(squall, "t_s;rtt_ms\n0;21\n1;39\n2;1.234\n")


def test_what_was_read_is_printed(squall):
    (squall.directory / "log").write_text(lines("t_s,host,ping_us", "{t},a,{ms}000", "{t},a,"))
    said = " ".join(squall("fit", "log", "--out", "s.json", status=(0, 1)).stdout.split())
    assert "host a; round trips in us; round trip from column 3 (ping_us)" in said
    assert "time from column 1 (t_s) in s" in said


@pytest.mark.parametrize(
    "flag", ["--rtt-column=1", "--rtt-unit=ms", "--time-column=1", "--time-unit=s", "--interval=1s"]
)
def test_a_flag_that_cannot_apply_is_an_error(squall, flag):
    assert flag.split("=")[0] + ": is for" in refusal(squall, TOOLS["pingplotter"], flag)
    assert not (squall.directory / "s.json").exists()


def fping(period, timed_out):
    news = [f"[{n}], timed out" if timed_out(n) else f"[{n}], 64 bytes, 4{n % 7}.0 ms" for n in range(1000)]
    return "".join(f"[{1.7e9 + 0.05 + n * period:.5f}] h : {each} (42 avg, 8% loss)\n" for n, each in enumerate(news))


def test_fpings_timeouts_are_not_taken_for_outages(squall):
    log = read(squall, fping(0.1, lambda n: n % 100 in range(20, 28) or n % 250 == 5))
    assert (log["lost"], log["late_or_lost"]) == (4, 80)
    assert "outages" not in log["fit"]["link"] and "cannot tell" in log["remarks"][0]
    log = read(squall, fping(1, lambda n: n % 100 in range(20, 28)))
    assert (log["lost"], log["late_or_lost"]) == (80, 0) and "may be late" in log["remarks"][0]


def test_what_a_fit_replaces_is_kept(squall):
    read(squall, TOOLS["hrping"])
    fitted = squall.read("s.json")
    for copy, edit in enumerate(["mine", "mine again"], 1):
        (squall.directory / "s.json").write_text(edit)
        assert f"kept as s.json.{copy}.bak" in squall("fit", "log", "--out", "s.json", status=(0, 1)).stderr
    read(squall, TOOLS["hrping"])
    assert [path.read_text() for path in sorted(squall.directory.glob("s.json*"))] == [fitted, "mine", "mine again"]


def test_endless_input_is_refused_in_bounded_memory(squall):
    with subprocess.Popen([SQUALL, "fit", "/dev/zero", "--out", "-"], stderr=subprocess.PIPE, text=True) as fit:
        assert "limit of 1024 MiB" in fit.stderr.read()
        assert os.wait4(fit.pid, 0)[2].ru_maxrss < 1_300_000


@pytest.mark.parametrize(
    "file, flags, figures",
    [
        *[(f"{name}.csv", [], (200, 8, 27)) for name in ("jitter-col", "status-timeoutval", "thousands-int")],
        ("two-ips.csv", ["--target=203.0.113.7"], (200, 8, 27)),
        ("two-hosts.ping", ["--target=203.0.113.7"], (60, 0, 150.2)),
        *[(name, [], (60, 4, 33.3)) for name in ("hrping.txt", "pingplotter.csv", "psping-tcp.txt")],
        *[(name, [], (60, 4, 33)) for name in ("test-connection-7.txt", "date-on-own-line.txt")],
        ("test-connection-5-utf16.txt", [], (56, 0, 33)),
    ],
)
def test_reference_logs(squall, file, flags, figures):
    log = read(squall, reference(f"cases/logs/{file}").read_bytes(), *flags)
    assert (log["sent"], log["lost"]) == figures[:2]
    assert log["rtt_ms"]["p50"] == pytest.approx(figures[2], abs=0.5)
