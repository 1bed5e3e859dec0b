#pragma once

#include <string>

#include "squall/core/basics.hpp"

namespace squall::sim {

/// A client's address holds its number, and how often it has moved.
constexpr Address client_address(std::uint32_t client, std::uint32_t moves) {
  return {10U << 24U | (moves % 256) << 16U | (client + 1),
          static_cast<std::uint16_t>(40000 + moves % 20000)};
}
constexpr std::uint32_t client_at(Address address) { return (address.host & 0xFFFFU) - 1; }
constexpr bool is_client_address(Address address) { return address.host >> 24U == 10; }
constexpr Address server_address(std::uint32_t instance, std::uint16_t port) {
  return {0xAC100001 + instance, port};
}

std::string to_string(Address address);

}  // namespace squall::sim
