#pragma once

#include <optional>

#include "squall/core/basics.hpp"

namespace squall::session {

/// The challenges that one session has sent to addresses where its peer may now be.
class PathChallenges {
 public:
  static constexpr std::size_t max_addresses = 4;
  static constexpr Duration spacing = 200ms;

  /// The token to send to `address`, which sent `frame`; or nothing if it is too soon for another.
  std::optional<std::uint64_t> issue(Time now, std::uint32_t conv, Address address, Bytes frame);
  /// If this is the right answer, the frame that earned the challenge.
  std::optional<Buffer> answer(Address from, std::uint64_t token);
  void clear() { open_.clear(); }

 private:
  struct Challenge {
    Address address;
    std::uint64_t token = 0;
    Time sent = Time::min();
    Buffer frame{};
  };
  std::vector<Challenge> open_;
};

}  // namespace squall::session
