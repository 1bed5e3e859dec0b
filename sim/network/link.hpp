#pragma once

#include "squall/sim/network/address.hpp"
#include "squall/sim/network/link_stages.hpp"

namespace squall::sim {

/// One direction of one client's network: the shared stages, and then those of its own that its
/// settings call for.
class Link {
 public:
  /// `path` and `shared` must outlive it, and it must outlive any packet that a stage holds.
  Link(const Path& path, const Random& random, std::span<Stage* const> shared);

  /// Ends in a null.
  [[nodiscard]] Stage* const* stages() const { return chain_.data(); }
  std::uint64_t number_next() { return ++count_; }
  [[nodiscard]] bool leads_to(Address address) const { return entrance_.leads_to(address); }
  void lead_only_to(Address address) { entrance_.lead_only_to(address); }
  /// Its delay once it has turned perfect.
  [[nodiscard]] Duration least_delay() const { return least_delay_; }

 private:
  template <class Rare, class... Arguments>
  void add_rare(Arguments&&... arguments) {
    chain_.push_back(
        rare_.emplace_back(std::make_unique<Rare>(std::forward<Arguments>(arguments)...)).get());
  }

  std::uint64_t count_ = 0;
  std::vector<Stage*> chain_;
  Weather weather_;
  Entrance entrance_{weather_};
  LossStage loss_;
  DelayStage delay_;
  Duration least_delay_;
  std::vector<std::unique_ptr<Stage>> rare_;  ///< Kept apart, so that a plain link stays small.
};

/// A client's two links, and its address.
class Line {
 public:
  Line(const BothWays<Path>& paths, std::uint64_t seed, std::uint32_t client,
       const BothWays<std::vector<Stage*>>& shared);

  Link& operator[](Direction direction) { return links_[direction]; }
  [[nodiscard]] Address address() const { return client_address(client_, moves_); }
  /// Gives the client a new address. The old one goes dead.
  void move();

 private:
  std::uint32_t client_;
  std::uint32_t moves_ = 0;
  BothWays<Link> links_;
};

}  // namespace squall::sim
