// What Windows users run in place of ping. Unlike it, these speak only English.
#include <cstdlib>

#include "squall/sim/fit/logs/ping_log.hpp"

namespace squall::sim {
namespace {

/// The time that ends the line, as in "time=32.350ms".
std::optional<Duration> closing_milliseconds(std::string_view line) {
  line.remove_prefix(line.find_last_of("= ") + 1);
  const auto count = take_decimal(line);
  return count && line == "ms" ? round_trip_of(*count, 1ms) : std::nullopt;
}

/// An error has words between the address and the fields.
bool is_hrping_reply(std::string_view line) {
  return line.find(": bytes=") == line.find(": ") && has_text(line, " seq=") &&
         has_text(line, " TTL=") && has_text(line, " ID=");
}

ProbeLog read_hrping(std::string_view whole, const LogOptions& options) {
  PingLog ping(whole, "hrping");
  while (ping.next()) {
    const std::string_view text = ping.line.text;
    if (text.starts_with("Pinging ")) {
      ping.add({LogEntry::Kind::header}, host_in(text));
    } else if (const auto at = text.find(" seq="); at < text.size()) {
      const std::int64_t number =
          std::strtol(std::string(text.substr(at + 5, 4)).c_str(), nullptr, 16) & 0xFFFF;
      if (const auto round_trip = closing_milliseconds(text); round_trip && is_hrping_reply(text))
        ping.add_reply(number, *round_trip, host_in(text),
                       number_after(text, "bytes=").value_or(0) - 20);
      else
        ping.add_loss(number);
    } else if (const auto sent = number_after(text, "Packets: sent=");
               sent && text.ends_with(" sec")) {
      ping.add_summary(*sent, number_after(text, "rcvd=").value_or(0),
                       1000 * number_after(text, ") in ").value_or(0));
    }
  }
  return ping.finish(options, 1, {.is_steady = true, .usual = 500ms});
}

bool is_psping(std::string_view line) {
  return (has_text(line, " iterations (warmup ") && line.ends_with(" ping test:")) ||
         (line.starts_with("Connecting to ") && has_text(line, ": from ") &&
          closing_milliseconds(line));
}

ProbeLog read_psping(std::string_view whole, const LogOptions& options) {
  PingLog ping(whole, "psping");
  const bool is_tcp = has_text(whole, "Connecting to ");
  bool is_probing = is_tcp;
  for (double warm_ups = 0; ping.next();) {
    const std::string_view text = ping.line.text;
    if (text.starts_with("TCP connect to ") || text.starts_with("Pinging ")) {
      ping.add({LogEntry::Kind::header}, host_in(text));
    } else if (is_psping(text) && !text.starts_with("Connecting to ")) {
      warm_ups = number_after(text, "(warmup ").value_or(0);
      is_probing = true;
    } else if (has_text(text, " statistics for ")) {
      is_probing = false;
    } else if (is_probing &&
               (is_tcp ? text.starts_with("Connecting to ")
                       : text.starts_with("Reply from ") || text.ends_with('.')) &&
               --warm_ups < 0) {
      if (const auto round_trip = closing_milliseconds(text))
        ping.add_reply(PingLog::unnumbered, *round_trip, host_in(text));
      else
        ping.add_loss(PingLog::unnumbered, is_tcp ? host_in(text) : LogHost{});
    }
  }
  if (is_tcp)
    ping.log.remarks.emplace_back(
        "Each probe is a TCP handshake, so a loss that TCP repaired counts as a slow reply.");
  return ping.finish(options, 0);
}

bool is_test_connection(std::string_view line) {
  const auto words = words_in(line);
  return std::ranges::equal(
             words, Words{"Ping", "Source", "Address", "Latency", "BufferSize", "Status"}) ||
         std::ranges::equal(words, Words{"Source", "Destination", "IPV4Address", "IPV6Address",
                                         "Bytes", "Time(ms)"});
}

/// PowerShell 7 numbers its rows, and ends each in a time, a size and a status. Windows PowerShell
/// 5 ends each in a size and a time, and tells of a loss only among its errors.
ProbeLog read_test_connection(std::string_view whole, const LogOptions& options) {
  const auto count_in = [](std::string_view word) {
    const auto count = take_count(word);
    return word.empty() ? count : std::nullopt;
  };
  const auto time_in = [](std::string_view word) {
    return round_trip_of(take_decimal(word).value_or(-1), 1ms);
  };
  PingLog ping(whole, "test-connection");
  ping.log.records_loss =
      has_text(whole, "BufferSize") || has_text(whole, "Testing connection to computer '");
  for (LogHost host; ping.next();) {
    std::string_view text = ping.line.text;
    const auto words = words_in(text);
    if (take_text(text, "Destination: ")) {
      host = {text};
    } else if (has_text(text, "Testing connection to computer '")) {
      text.remove_prefix(text.find('\'') + 1);
      ping.add_loss(PingLog::unnumbered, {text.substr(0, text.find('\''))});
    } else if (words.size() >= 6 && count_in(words[0]) && !has_digit(words.back())) {
      if (const auto time = time_in(words.rbegin()[2]); time && words.back() == "Success")
        ping.add_reply(PingLog::unnumbered, *time, host);
      else
        ping.add_loss(PingLog::unnumbered, host);
    } else if (words.size() >= 4 && count_in(words.rbegin()[1]) && !count_in(words[0])) {
      if (const auto time = time_in(words.back()))
        ping.add_reply(PingLog::unnumbered, *time, {words[1], host_in(text).address});
    }
  }
  return ping.finish(options, 0);
}

}  // namespace

const LogFormat hrping_format{"hrPING's output", has_line<is_hrping_reply>, read_hrping};
const LogFormat psping_format{"psping's output", has_line<is_psping>, read_psping};
const LogFormat test_connection_format{"Test-Connection's output", has_line<is_test_connection>,
                                       read_test_connection};

}  // namespace squall::sim
