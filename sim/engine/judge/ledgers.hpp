#pragma once

#include "squall/sim/engine/judge/ledger.hpp"

namespace squall::sim {

/// All that one end of a connection has been asked to send: a ledger for each channel, and the
/// messages that it was not ready for.
class alignas(cache_line) Ledgers {
 public:
  Ledgers(std::uint32_t client, Direction direction, const Promises& promises,
          std::uint32_t channels)
      : first_(key(1, client, direction), promises) {
    for (std::uint32_t channel = 2; channel <= channels; ++channel)
      others_.emplace_back(key(channel, client, direction), promises);
  }

  /// Channel 0 is the first, for a transport that has none.
  Ledger& ledger(std::uint32_t channel) { return channel <= 1 ? first_ : others_[channel - 2]; }
  [[nodiscard]] bool has_channel(std::uint32_t channel) const {
    return channel <= 1 || channel <= others_.size() + 1;
  }
  void for_each_ledger(auto visit) {
    visit(first_);
    std::ranges::for_each(others_, visit);
  }
  /// Those that wait, and then those accepted but neither delivered nor excused. A waiting one has
  /// `true` beside it.
  void for_each_outstanding(auto visit) {
    for (std::size_t i = 0; i < waiting_.size(); ++i) visit(waiting_[i], true);
    for_each_ledger([&](const Ledger& each) {
      each.for_each_outstanding([&](const Entry& entry) { visit(entry, false); });
    });
  }

  [[nodiscard]] const Ledger& first() const { return first_; }
  Ring<Entry>& waiting() { return waiting_; }

 private:
  static std::uint64_t key(std::uint64_t channel, std::uint32_t client, Direction direction) {
    return scramble(channel << 32U | client << 1U | direction);
  }

  Ledger first_;
  std::vector<Ledger> others_;
  Ring<Entry> waiting_;
};

}  // namespace squall::sim
