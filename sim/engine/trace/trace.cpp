#include "squall/sim/engine/trace/trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "squall/sim/network/address.hpp"

namespace squall::sim {
namespace {

using Kind = Happening::Kind;

double milliseconds(Time time) { return static_cast<double>(time.count()) / 1e6; }

const char* name_of(Resend resend) {
  constexpr std::array names{"", "timeout", "fast", "hole", "probe", "critical"};
  return names.at(static_cast<std::size_t>(resend));
}

Json headers_of(const Happening& sent, const Protocol& protocol) {
  Bytes bytes = sent.bytes;
  for (const FilterPlan& filter : std::views::reverse(protocol.filters)) {
    const std::optional<Bytes> inner = filter.unwrap(bytes);
    if (!inner) return Json::array({{{"kind", filter.spare}}});
    bytes = *inner;
  }
  return protocol.wire.describe == nullptr ? Json::array()
                                           : Json::parse(protocol.wire.describe(bytes));
}

void add_datagram(Json& line, const Happening& sent, const Protocol& protocol) {
  line.update({{"from", to_string(sent.route.from)},
               {"to", to_string(sent.route.to)},
               {"headers", headers_of(sent, protocol)}});
  if (sent.resend != Resend::no) line["resend"] = name_of(sent.resend);
  if (sent.fate.drop != Drop::no) line["dropped"] = name_of(sent.fate.drop);
  for (const Copy& copy : sent.fate.arrivals()) {
    Json& arrival = line["arrivals"].emplace_back(Json{{"time_ms", milliseconds(copy.arrives)}});
    if (copy.flipped_bit != Copy::intact) arrival["flipped_bit"] = copy.flipped_bit;
  }
}

Json to_line(const Happening& happening, const Scenario& scenario, const Protocol& protocol) {
  constexpr std::array names{"message", "refuse",  "send",      "receive",      "drop", "deliver",
                             "notice",  "command", "violation", "link_perfect", "print"};
  const Kind kind = happening.kind;
  Json line{{"time_ms", milliseconds(happening.time)},
            {"event", names.at(static_cast<std::size_t>(kind))}};
  if (kind == Kind::settling) return line;
  if (kind != Kind::printed || happening.direction == up) line["client"] = happening.client;
  if (kind == Kind::notice || kind == Kind::printed)
    line["at"] = happening.direction == up ? "client" : "server";
  if (kind == Kind::notice || kind == Kind::printed || kind == Kind::command ||
      kind == Kind::violation) {
    line["detail"] = happening.text();
    return line;
  }
  line["direction"] = happening.direction == up ? "up" : "down";
  if (kind == Kind::sent || kind == Kind::arrived || kind == Kind::turned_away) {
    line.update({{"datagram", happening.fate.number}, {"bytes", happening.bytes.size()}});
    if (kind == Kind::sent) add_datagram(line, happening, protocol);
    if (kind == Kind::turned_away) line["dropped"] = name_of(happening.fate.drop);
    return line;
  }
  line.update({{"flow", scenario.flows[happening.flow].name}, {"bytes", happening.size}});
  if (happening.number) line[happening.is_reply ? "reply" : "message"] = *happening.number;
  if (kind == Kind::delivered)
    line["latency_ms"] = milliseconds(happening.time - happening.created);
  return line;
}

std::string tell_fate(const Happening& sent, Duration usual_delay) {
  if (sent.fate.drop == Drop::address) return "  ** LOST, as it went to a dead address";
  if (sent.fate.drop != Drop::no) return "  ** LOST";
  std::string text = sent.fate.copy_count > 1 ? "  ** DUPLICATED" : "";
  for (const Copy& copy : sent.fate.arrivals()) {
    if (copy.flipped_bit != Copy::intact)
      text += fmt::format("  ** BIT {} FLIPPED", copy.flipped_bit);
    if (copy.arrives > sent.time + std::max<Duration>(usual_delay, 1us))
      text += fmt::format("  ** HELD until {:.3f}", milliseconds(copy.arrives));
  }
  return text;
}

std::string to_sentence(const Happening& happening, const Scenario& scenario,
                        const Protocol& protocol) {
  constexpr std::array ends{"client", "server"};
  const char* sender = ends.at(happening.direction);
  const char* receiver = ends.at(opposite(happening.direction));
  const auto message = [&] {
    return fmt::format("{} {} of {}", happening.is_reply ? "reply" : "message",
                       happening.number.value_or(0), scenario.flows[happening.flow].name);
  };
  switch (happening.kind) {
    case Kind::created:
      return fmt::format("{} sends {} ({} bytes)", sender, message(), happening.size);
    case Kind::refused:
      return fmt::format("{} is refused a message of {} bytes", sender, happening.size);
    case Kind::delivered:
      return fmt::format("{} gets {}", receiver, message());
    case Kind::sent:
      return fmt::format(
          "  {} #{} {}{}", happening.direction == up ? "->" : "<-", happening.fate.number,
          summary_of(happening, protocol),
          tell_fate(happening, scenario.groups[0].link[happening.direction].usual.delay.min));
    case Kind::turned_away:
      return fmt::format("  #{} finds the {}'s {}  ** LOST", happening.fate.number, receiver,
                         happening.fate.drop == Drop::socket ? "socket full" : "address dead");
    case Kind::notice:
      return fmt::format("{} reports {}", sender, happening.text());
    case Kind::printed:
      return fmt::format("{} prints: {:.200}", sender, happening.text());
    case Kind::command:
      return fmt::format("event: {}", happening.text());
    case Kind::violation:
      return fmt::format("** BROKEN {}", happening.text());
    case Kind::settling:
      return "the link turns perfect";
    default:
      return "";
  }
}

}  // namespace

std::string summary_of(const Happening& sent, const Protocol& protocol) {
  constexpr std::size_t most = 4;
  const Json headers = headers_of(sent, protocol);
  const DullFields& dull = protocol.envelope.dull_fields;
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(headers.size(), most); ++i) {
    std::string& part = parts.emplace_back(headers[i]["kind"]);
    for (const auto& [key, value] : headers[i].items()) {
      const bool is_dull = key == "kind" || std::ranges::count(dull.always, key) > 0 ||
                           (value == 0 && std::ranges::count(dull.when_zero, key) > 0);
      if (!is_dull) part += fmt::format(" {}={}", key, quote(value));
    }
  }
  if (headers.size() > most) parts.push_back(fmt::format("{} more", headers.size() - most));
  const std::string text = parts.empty() ? fmt::format("{} bytes", sent.bytes.size())
                                         : fmt::format("{}", fmt::join(parts, " + "));
  return text +
         (sent.resend == Resend::no ? "" : fmt::format(" (resend: {})", name_of(sent.resend)));
}

Observer write_json_lines(std::ostream& out, const Scenario& scenario, const Protocol& protocol) {
  return [&](const Happening& happening) {
    if (happening.kind == Kind::core_dumped) return;
    out << to_line(happening, scenario, protocol)
               .dump(-1, ' ', false, Json::error_handler_t::replace)
        << '\n';
  };
}

Observer write_story(std::vector<std::string>& lines, const Scenario& scenario,
                     const Protocol& protocol) {
  return [&](const Happening& happening) {
    const std::string sentence = to_sentence(happening, scenario, protocol);
    if (sentence.empty()) return;
    const bool names_client = scenario.clients() > 1 && happening.kind != Kind::settling &&
                              happening.kind != Kind::violation &&
                              (happening.kind != Kind::printed || happening.direction == up);
    lines.push_back(fmt::format("{:>12.3f} ms  {}{}", milliseconds(happening.time),
                                names_client ? fmt::format("[{}] ", happening.client) : "",
                                sentence));
  };
}

}  // namespace squall::sim
