#pragma once

#include "squall/core/basics.hpp"

namespace squall {

std::uint32_t crc32c(Bytes bytes);

}  // namespace squall
