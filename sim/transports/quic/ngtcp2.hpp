// ngtcp2 by the names of 1.x. Debian 12 has 0.12, which differs in little else.
#pragma once

#include <ngtcp2/ngtcp2.h>

#if NGTCP2_VERSION_NUM >= 0x010000

namespace squall::sim::quic {
inline constexpr ngtcp2_duration no_keep_alive = UINT64_MAX;
/// The first BBR is gone, and the second has its name.
inline constexpr ngtcp2_cc_algo second_bbr = NGTCP2_CC_ALGO_BBR;
inline void note_original_id(ngtcp2_transport_params& own) { own.original_dcid_present = 1; }
}  // namespace squall::sim::quic

#else

namespace squall::sim::quic {
inline constexpr ngtcp2_duration no_keep_alive = 0;
inline constexpr ngtcp2_cc_algo second_bbr = NGTCP2_CC_ALGO_BBR2;
inline void note_original_id(ngtcp2_transport_params& /*own*/) {}
}  // namespace squall::sim::quic

#define NGTCP2_ENCRYPTION_LEVEL_INITIAL NGTCP2_CRYPTO_LEVEL_INITIAL
#define NGTCP2_ENCRYPTION_LEVEL_HANDSHAKE NGTCP2_CRYPTO_LEVEL_HANDSHAKE
#define NGTCP2_ENCRYPTION_LEVEL_1RTT NGTCP2_CRYPTO_LEVEL_APPLICATION
#define ngtcp2_encryption_level ngtcp2_crypto_level
#define ngtcp2_conn_info ngtcp2_conn_stat
#define ngtcp2_conn_get_conn_info ngtcp2_conn_get_conn_stat
#define ngtcp2_conn_tls_handshake_completed ngtcp2_conn_handshake_completed
#define ngtcp2_conn_decode_and_set_remote_transport_params \
  ngtcp2_conn_decode_remote_transport_params
#define ngtcp2_ccerr ngtcp2_connection_close_error
#define ngtcp2_ccerr_default ngtcp2_connection_close_error_default
#define ngtcp2_ccerr_set_liberr ngtcp2_connection_close_error_set_transport_error_liberr

#endif
