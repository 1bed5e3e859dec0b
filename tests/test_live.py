"""Real sockets, on loopback. These check delivery, never timing."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess

import pytest
from conftest import ROOT, TURBO

MIXED = [
    {"name": "small", "rate": 50, "size": {"min": 1, "max": 50}},
    {"name": "large", "rate": 10, "size": {"min": 1400, "max": 9000}},
]
ENET = {"name": "enet", "type": "enet"}
QUIC = {"name": "quic", "type": "quic"}
# Here a segment rides in a UDP datagram, and has to fit the proxy's link with that header.
TCP = {"name": "tcp", "type": "tcp", "mtu": 1472}
KCP_GO = TURBO | {"name": "kcp-go", "version": "kcp-go", "fec": {"data": 10, "parity": 3}}
# Three of the first group's data each way, which takes all of its parity to rebuild.
SHARD_DROPS = [{"direction": way, "datagram": number, "do": "drop"} for way in ("up", "down") for number in (2, 5, 9)]


@contextlib.contextmanager
def serving(process, stream):
    """Yields the port that the process announces in its first line with an address."""
    try:
        yield next(int(found[1]) for line in stream if (found := re.search(r"127\.0\.0\.1:(\d+)", line)))
    finally:
        process.kill()
        process.wait()


def proxy(squall, port, *flags, **link):
    (squall.directory / "link.json").write_text(json.dumps({"link": link}))
    process = squall.start("proxy", "link.json", "--listen", 0, "--to", port, *flags)
    return process, serving(process, process.stderr)


def udp():
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    opened.bind(("127.0.0.1", 0))
    opened.settimeout(60)
    return opened


@pytest.fixture(scope="module")
def kcp_go(tmp_path_factory):
    program = tmp_path_factory.mktemp("go") / "peer"
    debian = {
        "GO111MODULE": "off",
        "GOPATH": "/usr/share/gocode",
        "GOFLAGS": "",
        "GOCACHE": str(program.parent / "cache"),
    }
    subprocess.run(
        ["/usr/bin/go", "build", "-o", program, ROOT / "tests/peers/kcp_go_peer.go"],
        env=os.environ | debian,
        check=True,
    )
    return program


def test_a_new_address_is_followed_or_ends_the_session_and_the_run(squall):
    transports = [TURBO | {"name": "sessions", "session": True}, TURBO, TCP]
    events = [{"at": "300ms", "do": "switch_address"}]
    name = squall.scenario(duration="1s", drain="0s", runs=1, transports=transports, events=events)
    cells = json.loads(squall("live", name, "--json", "-").stdout)["cells"]
    assert [cell["sessions"]["survival"] for cell in cells] == [1, 0, 0]
    assert cells[0]["counters"]["address_changes"] > 0


def test_every_transport_delivers_over_real_sockets(squall):
    transports = [TURBO, TURBO | {"name": "sessions", "session": True}, {"type": "mercury", "channels": 1}, ENET, TCP]
    transports.append(KCP_GO)
    events = [{"at": "500ms", "do": "offload"}]
    name = squall.scenario(
        duration="1s",
        drain="0s",
        runs=1,
        clients=2,
        transports=transports,
        events=events,
        link={"loss": "10%"},
        traffic=MIXED,
    )
    cells = json.loads(squall("live", name, "--json", "-").stdout)["cells"]
    assert len(cells) == len(transports)
    for cell in cells:
        assert cell["violations"] == [] and cell["messages"]["sent"] == 120 and cell["wire"]["dropped"] > 0


@pytest.mark.parametrize("language", ["c", "python"])
def test_a_users_protocol_runs_live_and_as_either_end(squall, language):
    squall("init", "--plugin", language)
    subprocess.run(["sh", "build.sh"], cwd=squall.directory, check=True)
    mine = ["live", "scenario.json", "--allow-plugins", "--transport=mine", "--set=duration=1s"]
    [cell] = json.loads(squall(*mine, "--runs=2", "--set=drain=0s", "--json=-").stdout)["cells"]
    assert cell["messages"]["sent"] == 60 and cell["messages"]["lost"] == 0 and cell["wire"]["dropped"] > 0

    mine += ["--set=drain=1min", "--runs=1"]
    server = squall.start(*mine, "--listen=0", "--json=server.json")
    with serving(server, server.stderr) as port:
        [cell] = json.loads(squall(*mine, "--connect", port, "--json=-").stdout)["cells"]
        server.send_signal(signal.SIGINT)
        assert server.wait() == 130
    assert cell["messages"]["delivered"] == 30
    assert json.loads(squall.read("server.json"))["cells"][0]["counters"]["echoed_messages"] == 30


@pytest.mark.parametrize("transport", [TURBO, ENET, TCP], ids=lambda transport: transport["name"])
def test_our_client_talks_to_our_server_through_the_proxy(squall, transport):
    name = squall.scenario(duration="1s", drain="1min", transports=[transport], traffic=MIXED)
    server = squall.start("live", name, "--listen", 0)
    drops = [{"direction": "up", "datagram": number, "do": "drop"} for number in (3, 8, 13)]
    with serving(server, server.stderr) as port, proxy(squall, port, script=drops)[1] as front:
        [cell] = json.loads(squall("live", name, "--connect", front, "--json", "-").stdout)["cells"]
    assert cell["violations"] == [] and cell["messages"]["delivered"] == cell["messages"]["sent"] == 60
    # ENet does not say which of its datagrams are resends.
    assert cell["wire"]["retransmits"] > 0 or transport is ENET


@pytest.mark.parametrize("transport", [TURBO, ENET, TCP, QUIC], ids=lambda transport: transport["name"])
def test_our_server_echoes_every_byte_to_two_clients_in_turn(squall, transport):
    traffic = [{"rate": 20, "size": 3000}]
    name = squall.scenario(duration="500ms", drain="1min", transports=[transport], traffic=traffic)
    server = squall.start("live", name, "--listen", 0, "--json", "server.json")
    with serving(server, server.stderr) as port:
        for _ in range(2):
            [cell] = json.loads(squall("live", name, "--connect", port, "--json", "-").stdout)["cells"]
            assert cell["violations"] == [] and cell["messages"]["delivered"] == 10
        server.send_signal(signal.SIGINT)
        assert server.wait() == 130
    [served] = json.loads(squall.read("server.json"))["cells"]
    assert served["counters"]["echoed_bytes"] == 2 * 10 * 3000 and served["counters"]["peers"] == 2


def test_our_client_talks_to_kcp_go_through_the_proxy(squall, kcp_go):
    server = subprocess.Popen([kcp_go, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with serving(server, server.stdout) as port, proxy(squall, port, loss="10%")[1] as front:
        name = squall.scenario(duration="1s", drain="2min", traffic=MIXED)
        [cell] = json.loads(squall("live", name, "--connect", front, "--json", "-").stdout)["cells"]
    assert cell["messages"]["delivered"] == 60 and cell["wire"]["retransmits"] > 0


def test_kcp_go_talks_to_our_server_through_the_proxy_despite_garbage(squall, kcp_go):
    server = squall.start("live", squall.scenario(duration="5min"), "--listen", 0)
    with serving(server, server.stderr) as port, proxy(squall, port, loss="10%")[1] as front, udp() as vandal:
        for size in range(100):
            vandal.sendto(os.urandom(size), ("127.0.0.1", port))
        done = subprocess.run([kcp_go, "client", f"127.0.0.1:{front}"], capture_output=True, text=True)
    assert "came back in order" in done.stdout, done.stderr


def assert_both_recovered(counters, report):
    """A datagram that was rebuilt wrongly would count as an error at either end, or spoil the echo."""
    assert counters["fec_recovered"] > 0 and counters["bad_datagrams"] == counters["fec_misfits"] == 0
    assert re.search(r"recovered [1-9]\d* errors 0\n", report), report


def test_our_client_and_kcp_go_recover_from_each_others_parity(squall, kcp_go):
    command = [kcp_go, "-data=10", "-parity=3", "server"]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with serving(server, server.stdout) as port, proxy(squall, port, script=SHARD_DROPS)[1] as front:
        name = squall.scenario(duration="1s", drain="2min", transports=[KCP_GO], traffic=MIXED)
        [cell] = json.loads(squall("live", name, "--connect", front, "--json", "-").stdout)["cells"]
        report = server.communicate()[0]
    assert cell["violations"] == [] and cell["messages"]["delivered"] == 60
    assert_both_recovered(cell["counters"], report)


def test_kcp_go_and_our_server_recover_from_each_others_parity(squall, kcp_go):
    name = squall.scenario(duration="5min", transports=[KCP_GO])
    server = squall.start("live", name, "--listen", 0, "--json", "server.json")
    with serving(server, server.stderr) as port, proxy(squall, port, script=SHARD_DROPS)[1] as front:
        command = [kcp_go, "-data=10", "-parity=3", "client", f"127.0.0.1:{front}"]
        done = subprocess.run(command, capture_output=True, text=True)
        server.send_signal(signal.SIGINT)
        assert server.wait() == 130
    assert "came back in order" in done.stdout, done.stderr
    assert_both_recovered(json.loads(squall.read("server.json"))["cells"][0]["counters"], done.stdout)


def test_a_client_alone_counts_a_rejection(squall):
    name = squall.scenario(duration="1s", transports=[TURBO | {"session": {"reject": "100%"}}])
    server = squall.start("live", name, "--listen", 0)
    with serving(server, server.stderr) as port:
        [cell] = json.loads(squall("live", name, "--connect", port, "--json", "-").stdout)["cells"]
    assert cell["sessions"] == {"opened": 0, "survived": 0, "rejected": 1, "survival": None, "low": None, "high": None}
    assert cell["disqualified"][0]["reason"] == "rejected"
    assert cell["messages"]["refused"] + cell["messages"]["abandoned"] == cell["messages"]["sent"] > 0


def test_the_proxy_follows_its_script_for_each_client_and_counts(squall):
    script = [{"direction": "up", "datagram": 1, "do": "drop"}, {"direction": "down", "datagram": 1, "do": "duplicate"}]
    with udp() as server, udp() as first, udp() as second, udp() as third:
        process, running = proxy(squall, server.getsockname()[1], "--max-clients", 2, "--pcap", "p.pcap", script=script)
        with running as front:
            for client in (first, second):
                for text in (b"dropped", b"passed"):
                    client.sendto(text, ("127.0.0.1", front))
                if client is second:
                    third.sendto(b"turned away", ("127.0.0.1", front))
                text, sender = server.recvfrom(99)
                server.sendto(text, sender)
                assert [client.recv(99), client.recv(99)] == [b"passed", b"passed"]
            process.send_signal(signal.SIGINT)
            report = process.stdout.read()
            assert process.wait() == 130
    assert re.search(r"up +4 +26 +2 +2 ", report) and "over the limit: 1;" in report
    assert (squall.directory / "p.pcap").read_bytes().count(b"passed") == 4


def test_a_port_in_use_and_an_absent_peer_are_named(squall):
    name = squall.scenario(duration="300ms", drain="0s")
    with udp() as taken:
        port = taken.getsockname()[1]
        assert "Address already in use" in squall("proxy", name, "--listen", port, "--to", port + 1, status=2).stderr
        assert "Address already in use" in squall("live", name, "--listen", port, status=2).stderr
        assert f"no answer from 127.0.0.1:{port}" in squall("live", name, "--connect", port, status=2).stderr
    assert "is not an address" in squall("live", name, "--connect", "99999", status=2).stderr


def test_the_proxy_shares_its_link_with_a_download_and_says_what_delay_it_added(squall):
    up = {"rate": "2Mbit/s", "discipline": "fq_codel", "competing": [{"type": "tcp"}]}
    with udp() as server, udp() as client:
        process, running = proxy(squall, server.getsockname()[1], delay="30ms", up=up)
        with running as front:
            for _ in range(10):
                client.sendto(b"probe", ("127.0.0.1", front))
                assert server.recv(2000) == b"probe"
            process.send_signal(signal.SIGINT)
            report = process.stdout.read()
    assert re.search(r"up +10 +50 +10 +0 ", report) and re.search(r"Competing flows got [1-9]", report)
    assert float(re.search(r"going up +([\d.]+)", report)[1]) >= 30


def test_the_proxy_plays_a_stalled_server_whose_socket_overflows(squall):
    computer = 'server={"stalls": {"at": "0s", "for": "2s"}, "socket_buffer": 10}'
    with udp() as server, udp() as client:
        process, running = proxy(squall, server.getsockname()[1], "--set", computer)
        with running as front:
            for text in (b"first", b"other", b"third"):
                client.sendto(text, ("127.0.0.1", front))
            assert [server.recv(99), server.recv(99)] == [b"first", b"other"]
            process.send_signal(signal.SIGINT)
            report = process.stdout.read()
    assert "socket 1" in report
