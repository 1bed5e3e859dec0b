#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

BothWays<Promises> Protocol::promises() const {
  if (known_promises) return *known_promises;
  return {make({.role = Role::client})->promises(), make({.role = Role::server})->promises()};
}

std::vector<std::filesystem::path> ForeignCode::present_files() const {
  std::vector<std::filesystem::path> present;
  for (const std::filesystem::path& path : files) {
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
      present.push_back(path);
  }
  return present;
}

}  // namespace squall::sim
