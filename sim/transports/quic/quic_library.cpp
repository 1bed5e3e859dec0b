#include "squall/sim/transports/quic/quic_library.hpp"

#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/quic/quic_transport.hpp"

namespace squall::sim {

std::string version_of_ngtcp2() { return ngtcp2_version(0)->version_str; }

Protocol::Factory quic_factory(const BothWays<quic::Options>& ends) {
  return [ends](const Placement& placement) {
    return std::make_unique<QuicTransport>(end_at(ends, placement), placement);
  };
}

}  // namespace squall::sim
