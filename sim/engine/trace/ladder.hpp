#pragma once

#include "squall/sim/transports/happening.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

/// Keeps the first client's first datagrams from time 0 on, and links each drop to its repair.
class Ladder {
 public:
  static constexpr std::size_t most_rungs = 2000;

  explicit Ladder(const Protocol& protocol) : protocol_(protocol) {}

  void observe(const Happening& happening);
  /// In order of sending.
  [[nodiscard]] std::vector<reports::Rung> finish();
  [[nodiscard]] std::uint64_t left_out() const { return left_out_; }

 private:
  struct Step {
    reports::Rung rung;
    std::uint64_t number = 0;
    std::vector<NumberedData> data{};
    std::uint8_t copies = 0;  ///< Those that have not been turned away.
    Time complete = never;    ///< When all of its data had arrived, in it or in others.
  };

  void add(const Happening& sent);
  void drop_on_landing(const Happening& landing);
  void find_needless_resends();
  void follow_resends(std::size_t dropped);
  void find_deliveries();

  const Protocol& protocol_;
  std::vector<Step> steps_;
  BothWays<std::vector<Time>> deliveries_;
  std::uint64_t left_out_ = 0;
};

}  // namespace squall::sim
