#include "squall/sim/transports/quic/cipher.hpp"

#include <xxhash.h>

#include <algorithm>

#include "squall/sim/transports/quic/packet.hpp"

namespace squall::sim::quic {
namespace {

/// All that there is to a key. ngtcp2 mixes each packet's number into it, to make the nonce.
using Key = std::array<std::uint8_t, 16>;
static_assert(sizeof(XXH128_hash_t) == tag_size && sizeof(Key) == tag_size);

void write_hash(std::uint8_t* to, Bytes bytes, std::uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  store_le<std::uint64_t>(to, hash.low64 ^ seed);
  store_le<std::uint64_t>(to + 8, hash.high64);
}

void write_tag(std::uint8_t* to, Bytes payload, Bytes nonce, Bytes header) {
  write_hash(
      to, payload,
      XXH3_64bits_withSeed(header.data(), header.size(), XXH3_64bits(nonce.data(), nonce.size())));
}

int seal(std::uint8_t* sealed, const ngtcp2_crypto_aead* /*aead*/,
         const ngtcp2_crypto_aead_ctx* /*context*/, const std::uint8_t* payload, std::size_t size,
         const std::uint8_t* nonce, std::size_t nonce_size, const std::uint8_t* header,
         std::size_t header_size) {
  if (sealed != payload) std::memmove(sealed, payload, size);
  write_tag(sealed + size, {sealed, size}, {nonce, nonce_size}, {header, header_size});
  return 0;
}

/// ngtcp2 keeps the next keys ready. Here a key is its own secret.
int derive_next_keys(ngtcp2_conn* /*conn*/, std::uint8_t* rx_secret, std::uint8_t* tx_secret,
                     ngtcp2_crypto_aead_ctx* /*rx_context*/, std::uint8_t* rx_key,
                     ngtcp2_crypto_aead_ctx* /*tx_context*/, std::uint8_t* tx_key,
                     const std::uint8_t* old_rx_secret, const std::uint8_t* old_tx_secret,
                     std::size_t size, void* /*user*/) {
  write_hash(rx_secret, {old_rx_secret, size}, 0);
  write_hash(tx_secret, {old_tx_secret, size}, 0);
  std::copy_n(rx_secret, size, rx_key);
  std::copy_n(tx_secret, size, tx_key);
  return 0;
}

Key derive_key(ngtcp2_conn* conn, ngtcp2_encryption_level level, bool is_servers) {
  const ngtcp2_cid& id = *ngtcp2_conn_get_client_initial_dcid(conn);
  Key key{};
  write_hash(key.data(), {id.data, id.datalen},
             2 * static_cast<std::uint64_t>(level) + (is_servers ? 1 : 0));
  return key;
}

}  // namespace

void add_cipher(ngtcp2_callbacks& callbacks) {
  callbacks.encrypt = seal;
  callbacks.hp_mask = [](std::uint8_t* mask, auto... /*unused*/) {
    std::fill_n(mask, NGTCP2_HP_MASKLEN, 0);
    return 0;
  };
  callbacks.update_key = derive_next_keys;
  callbacks.delete_crypto_aead_ctx = [](auto... /*owns_nothing*/) {};
  callbacks.delete_crypto_cipher_ctx = [](auto... /*owns_nothing*/) {};
}

bool unseal(std::uint8_t* payload, Bytes sealed, Bytes nonce, Bytes header) {
  if (sealed.size() < tag_size) return false;
  const Bytes content = sealed.first(sealed.size() - tag_size);
  Key tag{};
  write_tag(tag.data(), content, nonce, header);
  if (!std::ranges::equal(tag, sealed.last(tag_size))) return false;
  std::memmove(payload, content.data(), content.size());
  return true;
}

bool install_keys(ngtcp2_conn* conn, ngtcp2_encryption_level level) {
  const bool is_server = ngtcp2_conn_is_server(conn) != 0;
  const Key rx = derive_key(conn, level, !is_server);
  const Key tx = derive_key(conn, level, is_server);
  constexpr std::size_t size = sizeof(Key);
  ngtcp2_crypto_ctx suite{};
  suite.aead.max_overhead = tag_size;
  suite.max_encryption = suite.max_decryption_failure = UINT64_MAX;
  suite.aead.native_handle = ngtcp2_conn_get_tls_native_handle(conn);
  // ngtcp2 asserts that it has been given these handles, but never follows them.
  const ngtcp2_crypto_aead_ctx aead{conn};
  const ngtcp2_crypto_cipher_ctx mask{conn};

  if (level == NGTCP2_ENCRYPTION_LEVEL_INITIAL) {
    ngtcp2_conn_set_initial_crypto_ctx(conn, &suite);
    return ngtcp2_conn_install_initial_key(conn, &aead, rx.data(), &mask, &aead, tx.data(), &mask,
                                           size) == 0;
  }
  if (level == NGTCP2_ENCRYPTION_LEVEL_HANDSHAKE) {
    ngtcp2_conn_set_crypto_ctx(conn, &suite);
    return ngtcp2_conn_install_rx_handshake_key(conn, &aead, rx.data(), size, &mask) == 0 &&
           ngtcp2_conn_install_tx_handshake_key(conn, &aead, tx.data(), size, &mask) == 0;
  }
  return ngtcp2_conn_install_rx_key(conn, rx.data(), size, &aead, rx.data(), size, &mask) == 0 &&
         ngtcp2_conn_install_tx_key(conn, tx.data(), size, &aead, tx.data(), size, &mask) == 0;
}

}  // namespace squall::sim::quic
