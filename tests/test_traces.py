import json
import os
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import ROOT, TURBO
from test_plugins import plugin


def traced(squall, transport, **keys):
    name = squall.scenario(runs=1, transports=[transport], **({"link": {"loss": "25%"}} | keys))
    [cell] = squall.cells(name, "--allow-plugins", "--trace", "t.jsonl", "--pcap", "t.pcap")
    assert cell["digest"] == squall.cells(name, "--allow-plugins")[0]["digest"]
    return [json.loads(line) for line in squall.read("t.jsonl").splitlines()]


def tshark(squall, *fields, options=()):
    columns = [word for field in fields for word in ("-e", field)]
    command = [
        "tshark",
        "-n",
        "-r",
        "-",
        "-o",
        "ip.check_checksum:TRUE",
        "-o",
        "tcp.check_checksum:TRUE",
        "-o",
        "udp.check_checksum:TRUE",
        *options,
        "-T",
        "fields",
    ]
    # That of Debian 13 loads no script for root.
    user = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "dissectors", folder, dirs_exist_ok=True)
        os.chmod(folder, 0o755)
        scripts = [word for path in Path(folder).glob("*.lua") for word in ("-X", f"lua_script:{path}")]
        capture, own = (squall.directory / "t.pcap").read_bytes(), os.environ | {"HOME": folder}
        output = subprocess.check_output(command + scripts + columns, input=capture, cwd=folder, env=own, **user)
    return [line.split("\t") for line in output.decode().splitlines()]


def sent(events):
    return [event for event in events if event["event"] == "send"]


def numbers(text):
    return sorted(int(number) for number in text.split(",") if number)


def test_a_trace_says_why_datagrams_were_dropped_and_resent(squall):
    events = traced(squall, TURBO)
    assert [event["time_ms"] for event in events] == sorted(event["time_ms"] for event in events)
    assert {event.get("dropped") for event in sent(events)} == {None, "loss"}
    assert {event.get("resend") for event in sent(events)} == {None, "fast", "timeout"}
    kinds = [event["event"] for event in events]
    assert kinds.count("message") == kinds.count("deliver") > 0


@pytest.mark.parametrize(
    "options", [{}, {"checksum": "crc32c"}, {"session": True}, {"session": True, "checksum": "crc32c"}]
)
def test_the_kcp_dissector_agrees_with_the_trace(squall, options):
    datagrams = sent(traced(squall, TURBO | options))
    rows = tshark(squall, "squall_kcp.sn", "_ws.expert", "ip.checksum.status", "squall_session.type")
    assert [numbers(row[0]) for row in rows] == [
        sorted(header["sn"] for header in each["headers"]) for each in datagrams
    ]
    assert {(row[1], row[2]) for row in rows} == {("", "1")}
    assert rows[0][3] == ("0xff00" if "session" in options else "")


@pytest.mark.parametrize("frame", ["kcp2k", "session"])
def test_bare_datagrams_show_in_the_trace_and_in_wireshark(squall, frame):
    traffic = [{"rate": 20, "size": 30}, {"rate": 20, "size": 9, "reliability": "unreliable"}]
    datagrams = sent(traced(squall, TURBO | {"unreliable": "udp", "session": frame == "session"}, traffic=traffic))
    rows = tshark(squall, "squall_kcp.sn", f"squall_{frame}.unreliable", "_ws.expert")
    for row, each in zip(rows, datagrams, strict=True):
        assert numbers(row[0]) == sorted(header["sn"] for header in each["headers"] if "sn" in header)
        assert len(row[1]) == sum(2 * header["len"] for header in each["headers"] if header["kind"] == "unreliable")
    assert {(len(row[1]), row[2]) for row in rows} == {(0, ""), (18, "")}


def test_kcp_gos_fec_shows_in_the_trace_and_in_wireshark(squall):
    datagrams = sent(traced(squall, TURBO | {"version": "kcp-go", "fec": {"data": 2, "parity": 1}}))
    rows = tshark(squall, "squall_kcp.fec.seqid", "squall_kcp.fec.kind", "squall_kcp.sn", "_ws.expert")
    for row, each in zip(rows, datagrams, strict=True):
        shard, *segments = each["headers"]
        assert int(row[0]) == shard["seqid"] == each["datagram"] - 1
        assert (int(row[1], 16), shard["kind"]) == ((0xF2, "parity") if shard["seqid"] % 3 == 2 else (0xF1, "fec"))
        assert numbers(row[2]) == sorted(header["sn"] for header in segments) and row[3] == ""


def test_a_challenge_and_its_answer_show_in_the_trace_and_in_wireshark(squall):
    events = [{"at": "1s", "every": "330ms", "do": "switch_address"}]
    datagrams = sent(traced(squall, TURBO | {"session": True, "send_window": 1}, events=events, link={}))
    codes = {"path_challenge": "1", "path_answer": "2"}
    kinds = [codes.get(each["headers"][0]["kind"], "") for each in datagrams]
    assert tshark(squall, "squall_session.path", "_ws.expert") == [[kind, ""] for kind in kinds]
    assert set(kinds) == {"", "1", "2"}


@pytest.mark.parametrize("options", [{}, {"checksum": "crc32c"}, {"channels": 2, "mtu": 100}])
def test_the_mercury_dissector_agrees_with_the_trace(squall, options):
    datagrams = sent(traced(squall, {"type": "mercury"} | options))
    rows = tshark(
        squall,
        "squall_mercury.seq",
        "squall_mercury.ack",
        "squall_mercury.piggyback",
        "squall_mercury.channel",
        "_ws.expert",
    )
    assert [numbers(row[0]) for row in rows] == [
        sorted(header["seq"] for header in each["headers"] if "seq" in header) for each in datagrams
    ]
    assert [numbers(row[1]) for row in rows] == [sorted(each["headers"][0].get("acks", [])) for each in datagrams]
    assert {row[4] for row in rows} == {""}
    if "channels" in options:
        assert {row[3] for row in rows} == {"1"}
    else:
        assert max(depth for row in rows for depth in numbers(row[2])) >= 2


@pytest.mark.parametrize("checksum, port", [("crc32c", 5555), ("crc32c", 20013), ("none", 5555), ("none", 20014)])
def test_the_mercury_dissector_tells_a_crc_by_its_content(squall, checksum, port):
    traced(squall, {"type": "mercury", "checksum": checksum})
    fields = ("squall_mercury.crc32c", "squall_mercury.seq", "squall_mercury.ack", "_ws.col.Info")
    at_home = tshark(squall, *fields)
    capture = bytearray((squall.directory / "t.pcap").read_bytes())
    at = 24
    while at < len(capture):
        struct.pack_into(">HH", capture, at + 36, port, port)
        at += 16 + struct.unpack_from("<I", capture, at + 8)[0]
    (squall.directory / "t.pcap").write_bytes(capture)
    assert tshark(squall, *fields, options=["-d", f"udp.port=={port},squall_mercury"]) == at_home
    assert {bool(row[0]) for row in at_home} == {checksum == "crc32c"}


@pytest.mark.parametrize("checksum", ["none", "crc32c"])
@pytest.mark.parametrize("kind", ["tcp", "enet", "quic", "plugin", "kcp", "mercury"])
def test_a_capture_has_good_checksums_and_no_foreign_protocol(squall, kind, checksum):
    transport = json.loads(squall.read(plugin(squall)))["transports"][0] if kind == "plugin" else {"type": kind}
    traffic = [{"rate": 20, "size": {"min": 1, "max": 300}, "reply": 30}]
    traced(squall, transport | {"checksum": checksum}, clients=10, traffic=traffic, link={"loss": "5%"})
    carrier = "tcp" if kind == "tcp" else "udp"
    rows = tshark(squall, "frame.protocols", "ip.checksum.status", f"{carrier}.checksum.status", "_ws.malformed")
    assert {name for row in rows for name in row[0].split(":")} <= {"raw", "ip", carrier, "data", f"squall_{kind}"}
    assert {tuple(row[1:]) for row in rows} == {("1", "1", "")}


@pytest.mark.parametrize("checksum", ["none", "crc32c"])
def test_wireshark_reads_the_tcp_baseline_as_tcp(squall, checksum):
    datagrams = sent(traced(squall, {"type": "tcp", "checksum": checksum}, link={"loss": "5%"}))
    rows = tshark(squall, "tcp.seq_raw", "tcp.checksum.status", "tcp.options.sack_le", "tcp.len")
    assert [int(row[3]) for row in rows] == [each["headers"][0]["len"] for each in datagrams]
    assert [int(row[0]) for row in rows] == [each["headers"][0]["seq"] for each in datagrams]
    assert {row[1] for row in rows} == {"1"} and any(row[2] for row in rows)
