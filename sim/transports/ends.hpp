// For the types: the options of a connection's two ends.
#pragma once

#include <string>
#include <utility>
#include "squall/sim/base/keys.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

/// Reads the options that both ends share, and then `client` and `server` over them.
template <class Options, class Declare>
BothWays<Options> declare_ends(Keys& keys, const Options& usual, Declare declare,
                               const std::string& name) {
  BothWays<Options> ends{usual, usual};
  declare(keys, ends[0]);
  ends[1] = ends[0];
  const NotingValues only_once(keys.whole(), nullptr);
  keys.optional("client", "Options for the client's end alone.")
      .object([&](Keys& own) { declare(own, ends[0]); }, name);
  keys.optional("server", "Options for the server's end alone.")
      .object([&](Keys& own) { declare(own, ends[1]); }, name);
  return ends;
}

template <class Options>
const Options& end_at(const BothWays<Options>& ends, const Placement& placement) {
  return ends[placement.role == Role::client ? 0 : 1];
}

/// Takes the filters' overhead off each end's `mtu`, and fails if less than `least` is left.
template <class Options>
void leave_room(const Value& transport, BothWays<Options>& ends, std::size_t overhead,
                std::size_t least, const char* blamed = "these filters") {
  for (Options& end : ends) {
    if (std::cmp_less(end.mtu, least + overhead))
      transport.member("mtu").fail("must be at least " + std::to_string(least + overhead) +
                                   " with " + blamed);
    end.mtu -= static_cast<decltype(end.mtu)>(overhead);
  }
}

}  // namespace squall::sim
