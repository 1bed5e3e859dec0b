#include "squall/core/crc32c.hpp"

#include <isa-l/crc.h>

namespace squall {

std::uint32_t crc32c(Bytes bytes) {
  // ISA-L only reads the buffer, and leaves the initial and final inversion to its caller.
  return ~crc32_iscsi(const_cast<std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), ~0U);
}

}  // namespace squall
