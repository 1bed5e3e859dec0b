#include "squall/sim/transports/quic/callbacks.hpp"

#include <tuple>

#include "squall/sim/transports/quic/cipher.hpp"
#include "squall/sim/transports/quic/connection.hpp"

namespace squall::sim::quic {
namespace {

Connection& connection_at(void* user) { return *static_cast<Connection*>(user); }
int outcome_of(bool went_well) { return went_well ? 0 : NGTCP2_ERR_CALLBACK_FAILURE; }

}  // namespace

const ngtcp2_callbacks& Callbacks::table() {
  static const ngtcp2_callbacks only = [] {
    ngtcp2_callbacks table{};
    add_cipher(table);
    add_handshake(table);
    add_data(table);
    add_randomness(table);
    return table;
  }();
  return only;
}

void Callbacks::add_handshake(ngtcp2_callbacks& table) {
  table.client_initial = [](ngtcp2_conn* conn, void* /*user*/) {
    return outcome_of(Handshake::greet(conn));
  };
  table.recv_client_initial = [](ngtcp2_conn* conn, const ngtcp2_cid* /*id*/, void* /*user*/) {
    return outcome_of(install_keys(conn, NGTCP2_ENCRYPTION_LEVEL_INITIAL));
  };
  table.recv_crypto_data = [](ngtcp2_conn* conn, ngtcp2_encryption_level level,
                              std::uint64_t /*offset*/, const std::uint8_t* data, std::size_t size,
                              void* user) {
    return outcome_of(connection_at(user).handshake_.take(conn, level, {data, size}));
  };
  // Our servers send no Retry.
  table.recv_retry = [](auto... /*unused*/) { return outcome_of(false); };
  // Since 1.0, the old path comes between the new one and the result.
  table.path_validation = [](ngtcp2_conn* conn, auto... rest) {
    const std::tuple given(rest...);
    void* const user = std::get<void*>(given);
    if (std::get<ngtcp2_path_validation_result>(given) == NGTCP2_PATH_VALIDATION_RESULT_SUCCESS &&
        ngtcp2_conn_is_server(conn) != 0)
      ++connection_at(user).end_->statistics.paths_validated;
    return 0;
  };
}

void Callbacks::add_data(ngtcp2_callbacks& table) {
  table.decrypt = [](std::uint8_t* payload, const ngtcp2_crypto_aead* aead,
                     const ngtcp2_crypto_aead_ctx* /*context*/, const std::uint8_t* sealed,
                     std::size_t size, const std::uint8_t* nonce, std::size_t nonce_size,
                     const std::uint8_t* header, std::size_t header_size) {
    Connection& self = connection_at(aead->native_handle);
    if (unseal(payload, {sealed, size}, {nonce, nonce_size}, {header, header_size})) {
      self.has_heard_ = true;
      return 0;
    }
    ++self.end_->statistics.undecryptable_packets;
    return NGTCP2_ERR_DECRYPT;
  };
  table.recv_stream_data = [](ngtcp2_conn* conn, std::uint32_t /*flags*/, std::int64_t id,
                              std::uint64_t /*offset*/, const std::uint8_t* data, std::size_t size,
                              void* user, void* /*stream_user*/) {
    Connection& self = connection_at(user);
    ngtcp2_conn_extend_max_offset(conn, size);
    return outcome_of(ngtcp2_conn_extend_max_stream_offset(conn, id, size) == 0 &&
                      self.receiver_.take_stream(stream_with(static_cast<std::uint64_t>(id)),
                                                 {data, size}, *self.reading_into_));
  };
  table.recv_datagram = [](ngtcp2_conn* /*conn*/, std::uint32_t /*flags*/, const std::uint8_t* data,
                           std::size_t size, void* user) {
    const Connection& self = connection_at(user);
    return outcome_of(self.receiver_.take_datagram({data, size}, *self.reading_into_));
  };
  table.acked_stream_data_offset = [](ngtcp2_conn* /*conn*/, std::int64_t id, std::uint64_t offset,
                                      std::uint64_t size, void* user, void* /*stream_user*/) {
    connection_at(user).backlog_.acknowledged(id, offset + size);
    return 0;
  };
}

void Callbacks::add_randomness(ngtcp2_callbacks& table) {
  table.rand = [](std::uint8_t* bytes, std::size_t size, const ngtcp2_rand_ctx* context) {
    connection_at(context->native_handle).draw({bytes, size});
  };
  table.get_new_connection_id = [](ngtcp2_conn* /*conn*/, ngtcp2_cid* id, std::uint8_t* token,
                                   std::size_t /*size*/, void* user) {
    *id = connection_at(user).draw_id();
    connection_at(user).draw({token, NGTCP2_STATELESS_RESET_TOKENLEN});
    return 0;
  };
  table.get_path_challenge_data = [](ngtcp2_conn* /*conn*/, std::uint8_t* data, void* user) {
    connection_at(user).draw({data, NGTCP2_PATH_CHALLENGE_DATALEN});
    return 0;
  };
}

}  // namespace squall::sim::quic
