#include "squall/core/crc32c.hpp"

#ifdef SQUALL_USES_ISAL
#include <isa-l/crc.h>
#else
#include "squall/core/reflected_crc.hpp"
#endif

namespace squall {

std::uint32_t crc32c(Bytes bytes) {
#ifdef SQUALL_USES_ISAL
  // ISA-L only reads the buffer, and leaves the initial and final inversion to its caller.
  return ~crc32_iscsi(const_cast<std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), ~0U);
#else
  return reflected_crc<std::uint32_t, 0x82F6'3B78>(bytes);
#endif
}

}  // namespace squall
