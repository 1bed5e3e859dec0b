#include "squall/sim/transports/quic/handshake.hpp"

#include "squall/core/endian.hpp"
#include "squall/sim/transports/quic/cipher.hpp"

namespace squall::sim::quic {
namespace {

constexpr std::size_t client_hello_size = 320;
constexpr std::size_t server_hello_size = 90;
/// EncryptedExtensions, CertificateVerify and Finished.
constexpr std::size_t beside_certificate = 260;
constexpr std::size_t finished_size = 36;

enum class Parameters : std::uint8_t { none, own };

bool submit_flight(ngtcp2_conn* conn, ngtcp2_encryption_level level, std::size_t size,
                   Parameters parameters) {
  Buffer flight(size);
  const ngtcp2_ssize written =
      parameters == Parameters::own
          ? ngtcp2_conn_encode_local_transport_params(conn, &flight[4], size - 4)
          : 0;
  store_le(flight.data(), static_cast<std::uint16_t>(size));
  store_le(&flight[2], static_cast<std::uint16_t>(written));
  return written >= 0 && ngtcp2_conn_submit_crypto_data(conn, level, flight.data(), size) == 0;
}

bool adopt(ngtcp2_conn* conn, Bytes parameters) {
  return ngtcp2_conn_decode_and_set_remote_transport_params(conn, parameters.data(),
                                                            parameters.size()) == 0;
}

}  // namespace

bool Handshake::greet(ngtcp2_conn* conn) {
  return install_keys(conn, NGTCP2_ENCRYPTION_LEVEL_INITIAL) &&
         submit_flight(conn, NGTCP2_ENCRYPTION_LEVEL_INITIAL, client_hello_size, Parameters::own);
}

bool Handshake::take(ngtcp2_conn* conn, ngtcp2_encryption_level level, Bytes bytes) {
  if (level != expected_ || level == NGTCP2_ENCRYPTION_LEVEL_1RTT) return false;
  append(flight_, bytes);
  ByteReader reader(flight_);
  const auto size = reader.first<std::uint16_t>();
  if (!reader.ok() || flight_.size() < size) return true;
  const Bytes parameters = reader.first_bytes(reader.first<std::uint16_t>());
  if (!reader.ok() || !answer(conn, parameters)) return false;
  expected_ = level == NGTCP2_ENCRYPTION_LEVEL_INITIAL ? NGTCP2_ENCRYPTION_LEVEL_HANDSHAKE
                                                       : NGTCP2_ENCRYPTION_LEVEL_1RTT;
  flight_ = Buffer();
  return true;
}

bool Handshake::answer(ngtcp2_conn* conn, Bytes parameters) const {
  constexpr ngtcp2_encryption_level second = NGTCP2_ENCRYPTION_LEVEL_HANDSHAKE;
  const bool is_server = ngtcp2_conn_is_server(conn) != 0;
  if (expected_ == NGTCP2_ENCRYPTION_LEVEL_INITIAL) {
    if (!is_server) return install_keys(conn, second);
    return adopt(conn, parameters) &&
           submit_flight(conn, expected_, server_hello_size, Parameters::none) &&
           install_keys(conn, second) &&
           submit_flight(conn, second, certificate_size_ + beside_certificate, Parameters::own);
  }
  if (!is_server &&
      !(adopt(conn, parameters) && submit_flight(conn, second, finished_size, Parameters::none)))
    return false;
  if (!install_keys(conn, NGTCP2_ENCRYPTION_LEVEL_1RTT)) return false;
  ngtcp2_conn_tls_handshake_completed(conn);
  return true;
}

}  // namespace squall::sim::quic
