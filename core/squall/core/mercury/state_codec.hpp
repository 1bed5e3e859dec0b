#pragma once

#include "squall/core/endian.hpp"
#include "squall/core/mercury/seq.hpp"

namespace squall::mercury {

class SendWindow;

/// The two directions of a channel's saved state. Each part of a channel lists its fields once,
/// in a `transfer` function that takes either.
class StateCodec {
 public:
  static StateCodec saving(Buffer& to, Time now) { return {&to, {}, now}; }
  static StateCodec restoring(Bytes from, Time now) { return {nullptr, from, now}; }

  /// Within one process, the packets to send need not be copied: they can wait in a spare window.
  StateCodec& with(SendWindow* carrier) {
    carrier_ = carrier;
    return *this;
  }
  [[nodiscard]] SendWindow* carrier() const { return carrier_; }

  template <std::integral T>
  void field(T& value) {
    if (to_ != nullptr) {
      append_le(*to_, value);
    } else {
      value = from_.first<T>();
    }
  }
  void field(bool& value) {
    std::uint8_t byte = value ? 1 : 0;
    field(byte);
    value = byte != 0;
  }
  void field(Seq& number) {
    std::uint32_t value = number.value();
    field(value);
    number = Seq(value);
  }
  void field(Duration& duration) {
    constexpr Duration longest = 24h * 365;
    std::int64_t count = std::min(duration, longest).count();
    field(count);
    duration = Duration(require(count >= 0 && count <= longest.count()) ? count : 0);
  }
  /// Hosts' clocks differ, so an instant travels as its age.
  void instant(Time& time) {
    Duration age = now_ - time;
    field(age);
    time = now_ - age;
  }
  void field(Buffer& bytes) {
    const std::size_t size = count(bytes.size(), ~0U);
    if (to_ != nullptr) {
      append(*to_, bytes);
    } else {
      const Bytes stored = from_.first_bytes(size);
      bytes.assign(stored.begin(), stored.end());
    }
  }
  template <class... Fields>
  void fields(Fields&... each) {
    (field(each), ...);
  }
  /// The length of a list whose items each take at least a byte.
  std::size_t count(std::size_t present, std::size_t limit) {
    auto size = static_cast<std::uint32_t>(present);
    field(size);
    return to_ != nullptr || require(size <= limit && size <= from_.rest().size()) ? size : 0;
  }

  bool require(bool condition) { return from_.require(condition); }
  [[nodiscard]] bool is_sound() const { return from_.ok(); }
  [[nodiscard]] bool complete() const { return from_.ok() && from_.rest().empty(); }

 private:
  StateCodec(Buffer* to, Bytes from, Time now) : to_(to), from_(from), now_(now) {}

  Buffer* to_;
  ByteReader from_;
  Time now_;
  SendWindow* carrier_ = nullptr;
};

}  // namespace squall::mercury
