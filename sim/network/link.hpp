#pragma once

#include "squall/core/prefetch.hpp"
#include "squall/sim/network/address.hpp"
#include "squall/sim/network/link_stages.hpp"
#include "squall/sim/network/settling_order.hpp"

namespace squall::sim {

/// One direction of one client's network: the shared stages, and then those of its own that its
/// settings call for.
class alignas(cache_line) Link {
 public:
  /// `path` and `shared` must outlive it, and it must last while it `is_busy`. A link that
  /// `is_contested` also carries competitors' packets, or their ACKs.
  Link(const Path& path, const LinkRandom& luck, std::span<Stage* const> shared, bool is_contested);

  /// These end in a null.
  [[nodiscard]] Stage* const* stages() const { return chain_.data(); }
  [[nodiscard]] Stage* const* competitors_stages() const { return competitors_chain_.data(); }
  [[nodiscard]] bool is_busy() const;
  [[nodiscard]] SettlingOrder* settling_order() const { return order_.get(); }
  std::uint64_t number_next() { return ++count_; }
  [[nodiscard]] bool leads_to(Address address) const { return entrance_.leads_to(address); }
  void lead_only_to(Address address) { entrance_.lead_only_to(address); }
  /// Its delay once it has turned perfect.
  [[nodiscard]] Duration least_delay() const { return least_delay_; }

  /// Of what a plain link needs.
  [[gnu::always_inline]] void prefetch() const { prefetch_lines<3>(this); }
  /// After `prefetch`.
  [[gnu::always_inline]] void prefetch_chain() const {
    prefetch_lines<1>(static_cast<const void*>(chain_.data()));
  }

 private:
  /// The stages that the game and its competitors both pass. Null where there is none.
  struct Common {
    Stage* policer = nullptr;
    Stage* queue = nullptr;
    Stage* blackouts = nullptr;
    Stage* outages = nullptr;
  };
  template <class Rare, class... Arguments>
  Stage* make_rare(Arguments&&... arguments) {
    return rare_.emplace_back(std::make_unique<Rare>(std::forward<Arguments>(arguments)...)).get();
  }
  Common make_common(const Path& path, const LinkRandom& luck);
  void chain_competitors(const Common& common, const LinkRandom& luck);

  std::uint64_t count_ = 0;
  std::vector<Stage*> chain_;
  std::unique_ptr<SettlingOrder> order_;
  Weather weather_;
  Entrance entrance_;
  LossStage loss_;
  DelayStage delay_;
  Duration least_delay_;
  std::vector<std::unique_ptr<Stage>> rare_;  ///< Kept apart, so that a plain link stays small.
  std::vector<Stage*> competitors_chain_;
};

/// A client's two links, and its address.
class Line {
 public:
  Line(const BothWays<Path>& paths, std::uint64_t seed, std::uint32_t client,
       const BothWays<std::vector<Stage*>>& shared);

  Link& operator[](Direction direction) { return links_[direction]; }
  [[nodiscard]] Address address() const { return client_address(client_, moves_); }
  [[nodiscard]] bool is_busy() const { return links_[up].is_busy() || links_[down].is_busy(); }
  /// Gives the client a new address. The old one goes dead.
  void move();

 private:
  std::uint32_t client_;
  std::uint32_t moves_ = 0;
  BothWays<Link> links_;
};

}  // namespace squall::sim
