#include "squall/sim/transports/quic/settings.hpp"

#include <algorithm>
#include <array>

namespace squall::sim::quic {
namespace {

void store_address(Address address, ngtcp2_sockaddr_union& storage, ngtcp2_addr& view) {
  storage.in = {};
  storage.in.sin_family = AF_INET;
  storage.in.sin_port = htons(address.port);
  storage.in.sin_addr.s_addr = htonl(address.host);
  view = {&storage.sa, sizeof storage.in};
}

}  // namespace

ngtcp2_settings settings_for(const Options& options, Time now) {
  constexpr std::array algorithms{NGTCP2_CC_ALGO_RENO, NGTCP2_CC_ALGO_CUBIC, NGTCP2_CC_ALGO_BBR,
                                  second_bbr};
  ngtcp2_settings settings;
  ngtcp2_settings_default(&settings);
  settings.cc_algo = algorithms.at(static_cast<std::size_t>(options.congestion));
  settings.initial_ts = stamp(now);
  settings.initial_rtt = stamp(options.initial_rtt);
  settings.handshake_timeout = stamp(options.handshake_timeout);
  settings.ack_thresh = options.ack_threshold;
  settings.max_tx_udp_payload_size = options.mtu;
  settings.no_pmtud = settings.no_tx_udp_payload_size_shaping = options.mtu_discovery ? 0 : 1;
  settings.max_window = settings.max_stream_window = options.max_window;
  return settings;
}

ngtcp2_transport_params parameters_for(const Options& options) {
  ngtcp2_transport_params parameters;
  ngtcp2_transport_params_default(&parameters);
  parameters.initial_max_streams_uni = 1 + std::max(options.channels, 1U);
  parameters.initial_max_stream_data_uni = options.stream_window;
  parameters.initial_max_data = options.connection_window;
  parameters.max_idle_timeout = stamp(options.idle_timeout);
  parameters.max_ack_delay = stamp(options.max_ack_delay);
  parameters.max_datagram_frame_size = UINT16_MAX;
  parameters.active_connection_id_limit = 7;  // As in ngtcp2's examples.
  return parameters;
}

Path::Path(const Route& route) : storage_{} {
  store_address(route.from, storage_.local_addrbuf, storage_.path.local);
  store_address(route.to, storage_.remote_addrbuf, storage_.path.remote);
}

Address Path::remote() const {
  const ngtcp2_sockaddr_in& remote = storage_.remote_addrbuf.in;
  return {ntohl(remote.sin_addr.s_addr), ntohs(remote.sin_port)};
}

}  // namespace squall::sim::quic
