// Turns a packet capture into a scenario's `traffic`. It reads files, never a network interface.
// `read_capture` picks one UDP conversation and fits flows to it; the rest puts them into words.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "squall/sim/base/document.hpp"
#include "squall/sim/scenario/flow.hpp"

namespace squall::sim {

/// Later datagrams of the conversation are counted, but the flows are not fitted to them.
inline constexpr std::size_t max_fitted_datagrams = 2'000'000;

struct CapturedWay {
  std::uint64_t datagrams = 0;
  std::uint64_t bytes = 0;  ///< Of UDP payload.
  /// What the flows are fitted to: in order of time, with long silences cut out.
  std::vector<Creation> sample{};
  std::vector<Flow> flows{};
};

struct Capture {
  std::string client;  ///< As "host:port". For the terminal only, since addresses are private.
  std::string server;
  Duration length{};  ///< From the conversation's first datagram to its last.
  Duration idle{};    ///< The long silences within it.
  Duration active{};  ///< The time that the samples stand for, over which rates are taken.
  BothWays<CapturedWay> ways{};
  std::vector<std::string> remarks{};  ///< Whole sentences.
};

/// The busiest UDP conversation of a pcap or pcapng file, or the busiest on `port`. Throws
/// `BadInput`, which does not name the file.
Capture read_capture(const std::filesystem::path& file, std::optional<std::uint16_t> port);

/// A list for a scenario's `traffic`.
Json flows_of(const Capture& capture);

/// A table of the capture's figures beside those of its flows.
std::string compare_flows(const Capture& capture);

}  // namespace squall::sim
