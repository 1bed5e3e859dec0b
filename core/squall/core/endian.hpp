#pragma once

#include <bit>
#include <concepts>
#include <cstring>

#include "squall/core/basics.hpp"

namespace squall {

static_assert(std::endian::native == std::endian::little, "Squall needs a little-endian machine");

template <std::integral T>
T load_le(const std::uint8_t* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <std::integral T>
void store_le(std::uint8_t* at, T value) {
  std::memcpy(at, &value, sizeof value);
}

template <std::unsigned_integral T>
T swap_bytes(T value) {
  return static_cast<T>(reverse_bytes(value) >> (64 - 8 * sizeof value));
}

template <std::unsigned_integral T>
T load_be(const std::uint8_t* at) {
  return swap_bytes(load_le<T>(at));
}

template <std::unsigned_integral T>
void store_be(std::uint8_t* at, T value) {
  store_le(at, swap_bytes(value));
}

/// Returns the end of the copy. GCC 12's `ranges::copy` would go byte by byte.
inline std::uint8_t* store_bytes(std::uint8_t* at, Bytes bytes) {
  if (!bytes.empty()) std::memcpy(at, bytes.data(), bytes.size());
  return at + bytes.size();
}

inline void append(Buffer& buffer, Bytes bytes) {
  buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

template <std::integral T>
void append_le(Buffer& buffer, T value) {
  buffer.resize(buffer.size() + sizeof value);
  store_le(&buffer[buffer.size() - sizeof value], value);
}

/// Takes little-endian fields from either end of some bytes. Once a read or a requirement has
/// failed, `ok` stays false, so a parser checks it once.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : rest_(bytes) {}

  Bytes first_bytes(std::size_t count) {
    if (!require(count <= rest_.size())) return {};
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  Bytes last_bytes(std::size_t count) {
    if (!require(count <= rest_.size())) return {};
    const Bytes taken = rest_.last(count);
    rest_ = rest_.first(rest_.size() - count);
    return taken;
  }
  template <std::integral T>
  T first() {
    const Bytes field = first_bytes(sizeof(T));
    return field.empty() ? T{} : load_le<T>(field.data());
  }
  template <std::integral T>
  T last() {
    const Bytes field = last_bytes(sizeof(T));
    return field.empty() ? T{} : load_le<T>(field.data());
  }
  bool require(bool condition) {
    ok_ = ok_ && condition;
    return condition;
  }
  [[nodiscard]] Bytes rest() const { return rest_; }
  [[nodiscard]] bool ok() const { return ok_; }

 private:
  Bytes rest_;
  bool ok_ = true;
};

}  // namespace squall
