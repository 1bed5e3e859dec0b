#include "squall/sim/logs/ping_fields.hpp"

#include <algorithm>

namespace squall::sim {
namespace {

std::string_view unit_at(std::string_view text) {
  take_spaces(text);
  take_text(text, "\u00A0");
  const auto* end = std::ranges::find_if(text, [](char c) { return is_ascii(c) && c < '@'; });
  return end != text.end() && *end == '=' ? "" : std::string_view(text.begin(), end);
}

}  // namespace

PingFields::PingFields(std::string_view line) {
  for (std::size_t at = 0; at < line.size() && size_ < fields_.size(); ++at) {
    if (line[at] != '=' && line[at] != '<') continue;
    std::string_view rest = line.substr(at + 1);
    take_spaces(rest);
    if (rest.empty() || !is_digit(rest[0])) continue;
    if (const auto value = take_decimal(rest))
      fields_[size_++] = {line.substr(0, at), line[at] == '<', *value, unit_at(rest)};
  }
}

}  // namespace squall::sim
