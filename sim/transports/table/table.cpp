// The one place that lists the transports. A new one is a folder beside this one, and a row here.
#include "squall/sim/plugin/plugin_type.hpp"
#include "squall/sim/plugin/process_type.hpp"
#include "squall/sim/plugin/program_type.hpp"
#include "squall/sim/transports/enet/enet_type.hpp"
#include "squall/sim/transports/kcp/kcp_type.hpp"
#include "squall/sim/transports/mercury/mercury_type.hpp"
#include "squall/sim/transports/quic/quic_type.hpp"
#include "squall/sim/transports/tcp/tcp_type.hpp"
#include "squall/sim/transports/udp/udp_type.hpp"

namespace squall::sim {

const std::vector<TransportType>& transport_types() {
  static const std::vector<TransportType> table{
      kcp_type(), mercury_type(), tcp_type(),     enet_type(),    plugin_type(),
      udp_type(), quic_type(),    process_type(), program_type(),
  };
  return table;
}

}  // namespace squall::sim
