#pragma once

#include "squall/sim/experiments/explain/variant_runner.hpp"

namespace squall::sim {

/// Arguments for `--set` that go together.
using Change = std::vector<std::string>;

/// What may help the laboratory's transport: its options' values worth trying, the values under the
/// scenario's `tune`, a plug-in's options moved both ways, and pieces for a flow that it refused.
std::vector<Change> changes_to_try(const VariantRunner& runner, const reports::Cell& cell);

/// Whether it takes more than settings of the transport.
bool changes_game(const Change& change);

/// Whether one sets a key of the other's, or a part of one.
bool overlap(const Change& a, const Change& b);

}  // namespace squall::sim
