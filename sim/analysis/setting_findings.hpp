#pragma once

#include "squall/sim/scenario/scenario.hpp"

// Findings whose cause is a setting of the link or of a computer, and no fault of the transport.
// Each returns its evidence and advice, or nothing.
namespace squall::sim {

std::string burst_counts_datagrams(const Scenario& scenario, const reports::Tally& tally);
std::string jitter_queues(const Scenario& scenario, const reports::Tally& tally);
std::string long_outages(const Scenario& scenario, const reports::Tally& tally);
std::string long_stall(const Scenario& scenario);
std::string bufferbloat(const Scenario& scenario, const reports::Tally& tally);
/// A stall or a competitor that never gets to begin.
std::string starts_too_late(const Scenario& scenario);
std::string reads_too_few(const Scenario& scenario, const reports::Tally& tally);

}  // namespace squall::sim
