#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

BothWays<Promises> Protocol::promises() const {
  if (known_promises) return *known_promises;
  return {make({.role = Role::client})->promises(), make({.role = Role::server})->promises()};
}

}  // namespace squall::sim
