#pragma once

#include "squall/sim/scenario/scenario.hpp"

// Findings whose cause is a setting of the link or of a computer, and no fault of the transport.
// Each returns its evidence and advice, or nothing.
namespace squall::sim {

std::string burst_counts_datagrams(const Scenario& scenario, const reports::Tally& tally);
std::string jitter_queues(const Scenario& scenario, const reports::Tally& tally);
std::string reads_too_few(const Scenario& scenario, const reports::Tally& tally);

}  // namespace squall::sim
