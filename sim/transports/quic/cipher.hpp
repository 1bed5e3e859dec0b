// Stands in for QUIC's packet protection. It hides nothing, but ends each packet with a 128-bit
// hash of its header, payload, number and key, so damaged and stray packets are discarded.
#pragma once

#include "squall/core/basics.hpp"
#include "squall/sim/transports/quic/ngtcp2.hpp"

namespace squall::sim::quic {

/// Sets the callbacks that protect packets and replace keys; all but `decrypt`.
void add_cipher(ngtcp2_callbacks& callbacks);
/// Copies out the payload of a packet. False if the packet's tag is wrong.
bool unseal(std::uint8_t* payload, Bytes sealed, Bytes nonce, Bytes header);

/// Both ways' keys of one level. They follow from the ID to which the client sent its first packet.
/// The connection's TLS handle becomes that of the AEAD, which is all that `decrypt` is told.
[[nodiscard]] bool install_keys(ngtcp2_conn* conn, ngtcp2_encryption_level level);

}  // namespace squall::sim::quic
