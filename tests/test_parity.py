"""FEC on an ISA-L other than the one at hand."""

import subprocess

import pytest

# As ISA-L 2.31 has it with GFNI, a weight takes 8 bytes of the tables, and not 32.
OTHER_ISAL = """
#include <isa-l/erasure_code.h>
void ec_init_tables(int k, int rows, unsigned char* weights, unsigned char* tables) {
  for (int i = 0; i < k * rows; ++i) tables[8 * i] = weights[i];
}
void ec_encode_data_update(int size, int k, int rows, int column, unsigned char* tables, unsigned char* data,
                           unsigned char** sums) {
  for (int row = 0; row < rows; ++row)
    for (int i = 0; i < size; ++i) sums[row][i] ^= gf_mul(tables[8 * (row * k + column)] ^ FAULT, data[i]);
}
"""
SHARDS = {"data": 4, "parity": 2}
TRANSPORTS = [
    {"type": "kcp", "preset": "turbo", "filters": [{"type": "fec"} | SHARDS]},
    {"type": "enet", "filters": [{"type": "fec"} | SHARDS]},
    {"type": "kcp", "preset": "turbo", "version": "kcp-go", "fec": SHARDS},
]


def preload(squall, monkeypatch, fault):
    library = squall.directory / "isal.so"
    command = ["cc", "-shared", "-fPIC", f"-DFAULT={fault}", "-xc", "-", "-o", library, "-lisal"]
    subprocess.run(command, input=OTHER_ISAL, text=True, check=True)
    monkeypatch.setenv("LD_PRELOAD", str(library))


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_the_layout_of_the_tables_changes_nothing(squall, monkeypatch, transport):
    file = squall.scenario(transports=[transport], link={"delay": "20ms", "loss": "10%"}, runs=2)
    (usual,) = squall.cells(file)
    preload(squall, monkeypatch, 0)
    assert usual["counters"]["fec_recovered"] > 0
    assert squall.cells(file) == [usual]


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_false_rebuild_breaks_integrity(squall, monkeypatch, transport):
    file = squall.scenario(transports=[transport], link={"delay": "20ms", "loss": "10%"}, runs=2)
    preload(squall, monkeypatch, 1)
    (cell,) = squall.cells(file, status=1)
    assert "integrity" in [violation["property"] for violation in cell["violations"]]
