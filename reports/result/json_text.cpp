#include <nlohmann/json.hpp>

#include "squall/reports/result/json.hpp"

namespace squall::reports {
namespace {

constexpr std::size_t line_width = 100;

std::string compact(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// An indent of `npos` keeps everything on one line.
void write(const Json& value, std::size_t indent, std::string& text) {
  if (!value.is_structured()) {
    text += compact(value);
    return;
  }
  if (indent != std::string::npos) {
    const std::size_t start = text.size();
    write(value, std::string::npos, text);
    if (text.size() - (text.rfind('\n', start) + 1) < line_width) return;
    text.resize(start);
  }
  const bool one_line = indent == std::string::npos;
  text += value.is_array() ? '[' : '{';
  bool first = true;
  for (const auto& [key, item] : value.items()) {
    if (!std::exchange(first, false)) text += one_line ? ", " : ",";
    if (!one_line) text += "\n" + std::string(indent + 2, ' ');
    if (value.is_object()) text += compact(key) + ": ";
    if (key == "tally") {
      text += compact(item);  // For programs alone, and long.
    } else {
      write(item, one_line ? indent : indent + 2, text);
    }
  }
  if (!one_line) text += "\n" + std::string(indent, ' ');
  text += value.is_array() ? ']' : '}';
}

}  // namespace

std::string pretty(const Json& value) {
  std::string text;
  write(value, 0, text);
  return text + "\n";
}

std::string Setting::text() const {
  return json.starts_with('"') ? Json::parse(json).get<std::string>() : json;
}

}  // namespace squall::reports
