#include "squall/sim/network/address.hpp"

#include <fmt/format.h>

namespace squall::sim {

std::string to_string(Address address) {
  const std::uint32_t host = address.host;
  return fmt::format("{}.{}.{}.{}:{}", host >> 24U, host >> 16U & 255U, host >> 8U & 255U,
                     host & 255U, address.port);
}

}  // namespace squall::sim
