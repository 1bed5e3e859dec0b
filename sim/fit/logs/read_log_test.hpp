// The words in which the tests of each format speak of a log.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "squall/sim/fit/logs/read_log.hpp"

namespace squall::sim::log_test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline double milliseconds_in(Duration duration) {
  return static_cast<double>(duration.count()) / 1e6;
}

/// Such as "20 - 21.5 | 30": round trips in milliseconds, with losses, and a bar between runs.
inline std::string story(const ProbeLog& log) {
  std::vector<std::string> words;
  for (const auto& run : log.runs) {
    if (!words.empty()) words.emplace_back("|");
    for (const Probe& probe : run)
      words.push_back(probe.is_lost() ? "-"
                                      : fmt::format("{:g}", milliseconds_in(probe.round_trip)));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

inline std::string story(std::string_view text, const LogOptions& options = {}) {
  return story(read_log(text, options));
}

/// Of the first run, to the nearest millisecond.
inline std::vector<std::int64_t> send_times(const ProbeLog& log) {
  std::vector<std::int64_t> times;
  for (const Probe& probe : log.runs.at(0)) times.push_back((probe.sent + 500us) / 1ms);
  return times;
}

inline std::string refusal(std::string_view text, const LogOptions& options = {}) {
  try {
    return "read as " + story(text, options).substr(0, 100);
  } catch (const BadInput& error) {
    return error.what();
  }
}

inline const std::string linux_header = "PING a.example (192.0.2.1) 56(84) bytes of data.\n";

inline std::string reply(std::int64_t number, double milliseconds) {
  return fmt::format("64 bytes from 192.0.2.1: icmp_seq={} ttl=57 time={} ms\n", number,
                     milliseconds);
}

/// As `ping -D` prints it, for a probe that left so many seconds into the log.
inline std::string stamped_reply(double sent, std::int64_t number, double milliseconds) {
  return fmt::format("[{:.6f}] {}", 1.7e9 + sent + milliseconds / 1000,
                     reply(number, milliseconds));
}

inline std::string summary(std::int64_t sent, std::int64_t received, std::int64_t milliseconds) {
  return fmt::format(
      "\n--- a.example ping statistics ---\n{} packets transmitted, {} received, 9% packet loss, "
      "time {}ms\n",
      sent, received, milliseconds);
}

}  // namespace squall::sim::log_test
