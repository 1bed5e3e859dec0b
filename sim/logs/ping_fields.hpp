#pragma once

#include <array>

#include "squall/sim/logs/log_text.hpp"

namespace squall::sim {

/// Such as "time=12.5 ms" or "time<1ms". Translations change the words, and keep this shape.
struct PingField {
  [[nodiscard]] bool is_hop_limit() const {
    return before.ends_with("ttl") || before.ends_with("TTL") || before.ends_with("hlim");
  }

  std::string_view before;  ///< The line, up to the sign.
  bool is_below = false;    ///< The sign is "<".
  double value = 0;
  std::string_view unit;  ///< The word after the number, unless that is the next field's name.
};

/// The first few fields of a line.
class PingFields {
 public:
  explicit PingFields(std::string_view line);

  [[nodiscard]] std::size_t size() const { return size_; }
  const PingField& operator[](std::size_t place) const { return fields_[place]; }

 private:
  std::array<PingField, 5> fields_{};
  std::size_t size_ = 0;
};

}  // namespace squall::sim
