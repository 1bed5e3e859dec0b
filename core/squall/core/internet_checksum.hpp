#pragma once

#include "squall/core/endian.hpp"

namespace squall {

/// RFC 1071's checksum, as IPv4, UDP and TCP use it.
class InternetChecksum {
 public:
  /// Starts with the pseudo-header of a UDP datagram or TCP segment of `size` bytes.
  static InternetChecksum of_pseudo_header(const Route& route, std::uint8_t ip_protocol,
                                           std::size_t size) {
    InternetChecksum checksum;
    const std::uint64_t words = std::uint64_t{route.from.host} + route.to.host + ip_protocol + size;
    // In ones' complement, a shift by one byte swaps the two.
    checksum.swapped_sum_ = words << 8U;
    return checksum;
  }

  /// Only the last part may have an odd size.
  InternetChecksum& add(Bytes part) {
    CarryingSum sum;
    sum.add(swapped_sum_);
    std::size_t at = 0;
    for (; at + 16 <= part.size(); at += 16) {
      sum.add(load_le<std::uint64_t>(&part[at]));
      sum.add(load_le<std::uint64_t>(&part[at + 8]));
    }
    for (; at + 4 <= part.size(); at += 4) sum.add(load_le<std::uint32_t>(&part[at]));
    for (unsigned shift = 0; at < part.size(); ++at, shift += 8)
      sum.add(std::uint64_t{part[at]} << shift);
    swapped_sum_ = (sum.low() & UINT32_MAX) + (sum.low() >> 32U) + sum.carries();
    return *this;
  }

  /// To be stored big-endian. It is 0 if what was added holds its own right checksum.
  [[nodiscard]] std::uint16_t value() const {
    std::uint64_t sum = swapped_sum_;
    for (const unsigned half : {32U, 16U, 16U, 16U})
      sum = sum % (std::uint64_t{1} << half) + (sum >> half);
    return static_cast<std::uint16_t>(~(sum << 8U | sum >> 8U));
  }

 private:
  /// Of little-endian words, which are quicker to load, and give the same sum with its bytes
  /// swapped.
  std::uint64_t swapped_sum_ = 0;
};

}  // namespace squall
