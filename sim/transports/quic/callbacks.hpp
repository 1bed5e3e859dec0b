#pragma once

#include "squall/sim/transports/quic/ngtcp2.hpp"

namespace squall::sim::quic {

/// Leads ngtcp2's calls to the parts of the `Connection` that is their user data.
struct Callbacks {
  static const ngtcp2_callbacks& table();

 private:
  static void add_handshake(ngtcp2_callbacks& table);
  static void add_data(ngtcp2_callbacks& table);
  static void add_randomness(ngtcp2_callbacks& table);
};

}  // namespace squall::sim::quic
