#pragma once

#include <map>
#include <optional>

#include "squall/sim/fit/captures/frame.hpp"

namespace squall::sim::captures {

/// The UDP between two endpoints. Its arrays follow the order of `ends`.
struct Conversation {
  using Ends = std::array<Endpoint, 2>;  ///< In ascending order.
  static Ends ends_of(const Frame& frame) {
    return {std::min(frame.from, frame.to), std::max(frame.from, frame.to)};
  }

  Ends ends{};
  std::uint64_t packets = 0;
  Time start = never;
  std::size_t opener = 0;
  std::array<std::optional<std::uint16_t>, 2> first_ip_id{};
  std::array<bool, 2> numbers_packets{};  ///< Whether the IP identification ever changes.
};

/// The first pass over a capture: what it holds, in bounded memory.
class Survey {
 public:
  /// At this many, the quieter half is forgotten.
  static constexpr std::size_t max_conversations = 100'000;

  explicit Survey(std::optional<std::uint16_t> port) : port_(port) {}

  void add(const Frame& frame);

  /// The busiest on the port, if one was given. Throws `BadInput` if there is none.
  [[nodiscard]] const Conversation& busiest() const;
  [[nodiscard]] std::size_t peers_of(const Endpoint& endpoint) const;
  /// On all that is not `busiest`.
  [[nodiscard]] std::vector<std::string> remarks() const;

 private:
  [[nodiscard]] bool is_on_port(const Conversation& conversation) const;
  /// Those on the port first, then the busiest first.
  [[nodiscard]] std::vector<const Conversation*> ranked() const;
  [[nodiscard]] std::string list_conversations(std::size_t from_rank) const;
  [[nodiscard]] std::string list_other_packets() const;
  void forget_quieter_half();

  std::optional<std::uint16_t> port_;
  std::map<Conversation::Ends, Conversation> conversations_;
  std::array<std::uint64_t, Frame::kinds> frames_{};
  bool has_forgotten_ = false;
};

}  // namespace squall::sim::captures
