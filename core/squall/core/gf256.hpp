// Arithmetic on bytes as the field GF(256), modulo x^8 + x^4 + x^3 + x^2 + 1. To add is to XOR.
#pragma once

#include <array>

#include "squall/core/basics.hpp"

namespace squall::gf256 {

std::uint8_t multiply(std::uint8_t a, std::uint8_t b);
/// `value` must not be 0.
std::uint8_t inverse(std::uint8_t value);
/// Both are row by row. `square` must have an inverse, and is spoilt.
void invert(MutableBytes square, MutableBytes inverted, std::size_t rows);

/// One number, made ready to multiply many bytes by.
class Factor {
 public:
  explicit Factor(std::uint8_t value);
  /// Adds its product with each byte of `source` to that byte of `sum`, as far as both go.
  void add_product(Bytes source, MutableBytes sum) const;

 private:
  /// Its products with each low half of a byte, and then each high half; or ISA-L's own layout.
  std::array<std::uint8_t, 32> table_{};
};

}  // namespace squall::gf256
