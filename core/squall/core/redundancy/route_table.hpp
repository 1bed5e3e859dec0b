#pragma once

#include <list>
#include <map>

#include "squall/core/basics.hpp"

namespace squall::redundancy {

/// A filter's state for each route, within a budget of memory. Anyone can send from any address, so
/// the routes that were used longest ago are forgotten to make room.
template <class State>
class RouteTable {
 public:
  explicit RouteTable(std::size_t budget) : budget_(budget) {}

  /// Makes one if there is none.
  State& use(const Route& route) {
    if (!by_use_.empty() && by_use_.front().route == route) return by_use_.front().state;
    const auto [place, is_new] = places_.try_emplace(route);
    if (is_new) {
      place->second = by_use_.insert(by_use_.begin(), {.route = route});
      charge(0);
    } else {
      by_use_.splice(by_use_.begin(), by_use_, place->second);
    }
    return by_use_.front().state;
  }
  [[nodiscard]] State* find(const Route& route) {
    const auto place = places_.find(route);
    return place == places_.end() ? nullptr : &place->second->state;
  }
  /// The state that was used last now holds so many bytes. It alone is never forgotten.
  void charge(std::size_t bytes) {
    Entry& last = by_use_.front();
    held_ -= last.bytes;
    last.bytes = bytes + sizeof(Entry) + bookkeeping;
    for (held_ += last.bytes; held_ > budget_ && by_use_.size() > 1; by_use_.pop_back()) {
      held_ -= by_use_.back().bytes;
      places_.erase(by_use_.back().route);
    }
  }
  [[nodiscard]] std::size_t held() const { return held_; }

 private:
  struct Entry {
    Route route;
    std::size_t bytes = 0;
    State state{};
  };
  static constexpr std::size_t bookkeeping = 128;  // A node of the list and one of the map.

  std::size_t budget_;
  std::size_t held_ = 0;
  std::list<Entry> by_use_;
  std::map<Route, typename std::list<Entry>::iterator> places_;
};

}  // namespace squall::redundancy
