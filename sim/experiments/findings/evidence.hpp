// What the rules for findings reason from, and what they say. A rule names only a cause that the
// counts show, and gives only advice that a scenario can follow.
#pragma once

#include "squall/sim/scenario/cell_plan.hpp"

namespace squall::sim::rules {

/// A rule's evidence and advice. With no words, it found nothing.
struct Remark {
  Remark() = default;
  Remark(std::string text, std::vector<std::string> set = {})
      : words(std::move(text)), settings(std::move(set)) {}

  std::string words;
  std::vector<std::string> settings;  ///< Arguments for `--set` that follow the advice.
};

/// One direction of one group's link.
struct Way {
  [[nodiscard]] const Path& path() const { return group.link[direction]; }
  [[nodiscard]] bool has_bottleneck() const;
  /// Its lowest `rate`. Nothing if a trace has a say, as a merge of shards does not read those.
  [[nodiscard]] std::optional<double> least_bits_per_second() const;
  /// The mean delay in milliseconds of its slowest state, with no queue.
  [[nodiscard]] double unloaded_ms() const;

  const Group& group;
  Direction direction;
  const reports::Crossings& met;
  double seconds;  ///< Of one client's time, over all clients and runs.
  std::string name;
};

/// What one client's flows give the transport in one direction, with typical headers.
struct Demand {
  double bits_per_second = 0;
  double bytes_at_once = 0;
};

struct Evidence {
  Evidence(const CellPlan& plan, const reports::Tally& counts);

  [[nodiscard]] const reports::Crossings& met(Direction direction) const {
    return direction == up ? link.up : link.down;
  }
  /// Of all flows, or of those that pass a test.
  [[nodiscard]] Demand demand(Direction direction,
                              const std::function<bool(const Flow&)>& counts = {}) const;
  /// Whether the transport sends that flow's lost messages again. Taken to be so for a plug-in.
  [[nodiscard]] bool resends(const Flow& flow) const;
  /// The longest tick of the computers that send in that direction.
  [[nodiscard]] Duration tick(Direction direction) const;
  /// Whether a test holds for any computer that sends in that direction.
  [[nodiscard]] bool any_computer(Direction direction, bool (*test)(const Computer&)) const;
  /// Whether several times the traffic, in fuller datagrams, would meet no new trouble.
  [[nodiscard]] bool has_room_for_more() const;
  /// Of the server's datagrams, as no others pass it.
  [[nodiscard]] double share_dropped_at_egress() const;

  /// Adds the counsel's cause and remedy to the evidence.
  [[nodiscard]] Remark advise(const std::string& evidence, const Counsel& counsel) const;
  /// For a remedy that sends more, which gives way to `explain` without room, or if it is not safe.
  [[nodiscard]] Remark advise_if_room(const std::string& evidence, const Counsel& counsel,
                                      bool is_safe = true) const;
  /// For each socket that is read in full: room for what comes between two reads.
  [[nodiscard]] std::vector<std::string> settings_for_larger_sockets() const;
  [[nodiscard]] std::string setting_of_flow(std::size_t flow, const std::string& assignment) const;

  const Scenario& scenario;
  const Protocol& protocol;
  std::size_t transport;
  const reports::Tally& tally;
  reports::Link link;  ///< Of all groups.
  std::vector<Way> ways;
};

/// With a space between them, if both have words.
std::string joined_sentences(const std::string& first, const std::string& second);
double milliseconds_of(Duration duration);

}  // namespace squall::sim::rules
