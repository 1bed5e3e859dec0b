"""A build without ngtcp2, ENet, libpcap, libseccomp and ISA-L. scripts/platforms runs this."""

import pytest

from conftest import TURBO


@pytest.mark.parametrize("kind, package", [("quic", "libngtcp2-dev"), ("enet", "libenet-dev")])
def test_a_missing_library_costs_only_its_transport(squall, kind, package):
    name = squall.scenario(transports=[TURBO | {"filters": [{"type": "fec"}], "checksum": "crc32c"}, {"type": kind}])
    told = squall("run", name, status=2).stderr
    assert "s.json: transports.1.type: " in told and package in told and "--transport" in told
    [cell] = squall.cells(name, "--transport", "turbo", "--set", "link.loss=5%")
    assert cell["counters"]["fec_recovered"] > 0 and cell["violations"] == []


def test_captures_are_written_but_not_read(squall):
    squall("run", squall.scenario(runs=1), "--pcap", "run.pcap")
    assert "libpcap-dev" in squall("fit", "run.pcap", "--out", "fitted.json", status=2).stderr


def test_programs_say_what_they_need(squall):
    end = {"command": ["true"], "forbid": ["x"]}
    name = squall.scenario(transports=[{"type": "program", "server": end, "client": end}], traffic=[])
    assert "libseccomp-dev" in squall("run", name, "--allow-plugins", status=2).stderr
