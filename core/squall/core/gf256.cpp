#include "squall/core/gf256.hpp"

#include <algorithm>
#include <cassert>

#ifdef SQUALL_USES_ISAL
#include <isa-l/erasure_code.h>
#endif

namespace squall::gf256 {
namespace {

constexpr std::size_t period = 255;

/// Of 2, whose powers are all the field but 0.
struct Logarithms {
  constexpr Logarithms() {
    unsigned value = 1;
    for (std::size_t exponent = 0; exponent < period; ++exponent) {
      power[exponent] = power[exponent + period] = static_cast<std::uint8_t>(value);
      of[value] = static_cast<std::uint8_t>(exponent);
      value = value < 0x80 ? value << 1U : (value << 1U) ^ 0x11DU;
    }
  }
  std::array<std::uint8_t, 2 * period> power{};
  std::array<std::uint8_t, 256> of{};
};
constexpr Logarithms logarithms;

}  // namespace

std::uint8_t multiply(std::uint8_t a, std::uint8_t b) {
  if (a == 0 || b == 0) return 0;
  return logarithms.power[std::size_t{logarithms.of[a]} + logarithms.of[b]];
}

std::uint8_t inverse(std::uint8_t value) {
  assert(value != 0);
  return logarithms.power[period - logarithms.of[value]];
}

/// By Gauss and Jordan: what turns `square` into the identity turns the identity into its inverse.
void invert(MutableBytes square, MutableBytes inverted, std::size_t rows) {
  const auto add_row = [&](std::size_t from, std::uint8_t times, std::size_t to) {
    for (const MutableBytes matrix : {square, inverted}) {
      for (std::size_t column = 0; column < rows; ++column)
        matrix[to * rows + column] ^= multiply(times, matrix[from * rows + column]);
    }
  };
  for (std::size_t at = 0; at < rows * rows; ++at) inverted[at] = at % (rows + 1) == 0 ? 1 : 0;
  for (std::size_t pivot = 0; pivot < rows; ++pivot) {
    const std::uint8_t& corner = square[pivot * rows + pivot];
    for (std::size_t below = pivot + 1; corner == 0 && below < rows; ++below)
      add_row(below, 1, pivot);
    // A row that takes a multiple of itself is scaled by one more than that.
    add_row(pivot, inverse(corner) ^ std::uint8_t{1}, pivot);
    for (std::size_t row = 0; row < rows; ++row) {
      if (row != pivot) add_row(pivot, square[row * rows + pivot], row);
    }
  }
}

#ifdef SQUALL_USES_ISAL

// How ISA-L lays out several factors depends on its version and the processor, so each is alone.
Factor::Factor(std::uint8_t value) { ec_init_tables(1, 1, &value, table_.data()); }

void Factor::add_product(Bytes source, MutableBytes sum) const {
  std::uint8_t* target = sum.data();
  // ISA-L only reads the table and the source.
  ec_encode_data_update(static_cast<int>(std::min(source.size(), sum.size())), 1, 1, 0,
                        const_cast<std::uint8_t*>(table_.data()),
                        const_cast<std::uint8_t*>(source.data()), &target);
}

#else

Factor::Factor(std::uint8_t value) {
  for (std::size_t half = 0; half < 16; ++half) {
    table_[half] = multiply(value, static_cast<std::uint8_t>(half));
    table_[16 + half] = multiply(value, static_cast<std::uint8_t>(half << 4U));
  }
}

void Factor::add_product(Bytes source, MutableBytes sum) const {
  for (std::size_t at = 0, end = std::min(source.size(), sum.size()); at < end; ++at)
    sum[at] ^= static_cast<std::uint8_t>(table_[source[at] % 16U] ^ table_[16U + source[at] / 16U]);
}

#endif

}  // namespace squall::gf256
