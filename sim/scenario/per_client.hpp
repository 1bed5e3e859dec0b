#pragma once

#include <cassert>

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// One value for each client of a range, found by the client's number.
template <class T>
class PerClient {
 public:
  /// `make` is given each client in turn.
  PerClient(ClientRange clients, auto make) : clients_(clients) {
    values_.reserve(clients.end - clients.begin);
    for (std::uint32_t client = clients.begin; client < clients.end; ++client)
      values_.push_back(make(client));
  }
  explicit PerClient(ClientRange clients)
      : clients_(clients), values_(clients.end - clients.begin) {}

  T& operator[](std::uint32_t client) {
    assert(clients_.has(client));
    return values_[client - clients_.begin];
  }
  const T& operator[](std::uint32_t client) const {
    assert(clients_.has(client));
    return values_[client - clients_.begin];
  }
  auto begin() { return values_.begin(); }
  auto end() { return values_.end(); }

 private:
  ClientRange clients_;
  std::vector<T> values_;
};

/// The number of the group that a client is in.
inline std::size_t group_of(const Scenario& scenario, std::uint32_t client) {
  std::size_t group = 0;
  for (; client >= scenario.groups[group].count; ++group) client -= scenario.groups[group].count;
  return group;
}

inline const Group& group_with(const Scenario& scenario, std::uint32_t client) {
  return scenario.groups[group_of(scenario, client)];
}

}  // namespace squall::sim
