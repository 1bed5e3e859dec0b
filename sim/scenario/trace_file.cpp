#include <fmt/format.h>

#include <charconv>

#include "squall/sim/scenario/link_keys.hpp"

namespace squall::sim {

CapacityTrace parse_trace(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::string_view blanks = " \t\r";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  CapacityTrace trace;
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    line = line.substr(0, line.find('#'));
    line = line.substr(0, line.find_last_not_of(blanks) + 1);
    if (line.empty()) continue;
    line.remove_prefix(line.find_first_not_of(blanks));

    std::uint32_t time = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), time);
    if (error != std::errc() || end != line.data() + line.size() || time > longest_duration / 1ms) {
      throw BadInput(
          fmt::format("line {}: is not a whole number of milliseconds, up to a day", number));
    }
    if (!trace.empty() && time < trace.back()) {
      throw BadInput(
          fmt::format("line {}: {} is earlier than the {} before it", number, time, trace.back()));
    }
    trace.push_back(time);
  }
  if (trace.empty() || trace.back() == 0)
    throw BadInput("line 1: a trace needs a time after 0, at which it loops");
  if (trace.size() * 12000 < trace.back())
    throw BadInput("its mean rate is below the limit of 1kbit/s");
  // Time 0 is the end of the lap before.
  const auto zeros = std::ranges::count(trace, 0U);
  trace.insert(trace.end(), static_cast<std::size_t>(zeros), trace.back());
  trace.erase(trace.begin(), trace.begin() + zeros);
  return trace;
}

}  // namespace squall::sim
