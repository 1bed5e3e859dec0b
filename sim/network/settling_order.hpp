#pragma once

#include <cassert>
#include <map>

#include "squall/sim/network/datagram.hpp"

namespace squall::sim {

/// Where a stage holds datagrams, a later one can be dropped before an earlier one's fate is known.
/// This puts fates back in the order of sending, in which alone a resend can be told.
class SettlingOrder {
 public:
  /// Appends to `settled` all whose turn has come.
  [[gnu::noinline]] void add(const Datagram& datagram, std::vector<const Datagram*>& settled) {
    if (datagram.fate.number != next_) {
      assert(datagram.fate.drop != Drop::no);
      early_.emplace(datagram.fate.number, &datagram);
      return;
    }
    settled.push_back(&datagram);
    for (++next_; !early_.empty() && early_.begin()->first == next_; ++next_)
      settled.push_back(early_.extract(early_.begin()).mapped());
  }

 private:
  std::uint64_t next_ = 1;
  std::map<std::uint64_t, const Datagram*> early_;
};

}  // namespace squall::sim
