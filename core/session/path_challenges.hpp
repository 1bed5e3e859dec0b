#pragma once

#include <optional>

#include "squall/core/basics.hpp"

namespace squall::session {

/// The challenges that one session has sent to addresses where its peer may now be.
class PathChallenges {
 public:
  static constexpr std::size_t max_addresses = 4;
  static constexpr Duration spacing = 200ms;

  /// The token to send to `address`, or nothing if it is too soon for another challenge.
  std::optional<std::uint64_t> issue(Time now, std::uint32_t conv, Address address);
  [[nodiscard]] bool is_answer(Address from, std::uint64_t token) const;
  void clear() { open_.clear(); }

 private:
  struct Challenge {
    Address address;
    std::uint64_t token;
    Time sent;
  };
  std::vector<Challenge> open_;
};

}  // namespace squall::session
