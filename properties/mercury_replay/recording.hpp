// Holds Mercury to datagrams recorded from BigWorld's own. A recording is JSON Lines: each datagram
// in hex, with what the original read from it. recording.cpp lists the fields.
#pragma once

#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "squall/core/mercury/reassembly.hpp"

namespace squall::mercury::replay {

using Record = nlohmann::json;

Buffer bytes_in(const Record& hex);
std::shared_ptr<const InterfaceTable> table_of(const Record& record);

/// Reads a recording's datagrams in order, as a receiver would.
class Reader {
 public:
  /// What we read or encode again otherwise than the original; empty if nothing.
  std::string check(const Record& record);

 private:
  std::map<std::string, Reassembly> bundles_;  ///< By scene, sender and whether they are reliable.
};

}  // namespace squall::mercury::replay
