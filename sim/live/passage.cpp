#include "squall/sim/live/passage.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "squall/reports/result/table.hpp"

namespace squall::sim {
namespace {

std::vector<std::string> passage_counts(const char* direction, const Passage& passage) {
  std::uint64_t dropped = 0;
  std::vector<std::string> causes;
  for (const auto& [cause, count] : passage.dropped) {
    dropped += count;
    causes.push_back(fmt::format("{} {}", name_of(cause), count));
  }
  std::vector<std::string> row{direction};
  for (const std::uint64_t count : {passage.received, passage.bytes, passage.delay.total, dropped,
                                    passage.duplicated, passage.corrupted})
    row.push_back(std::to_string(count));
  row.push_back(fmt::format("{}", fmt::join(causes, ", ")));
  return row;
}

std::vector<std::string> passage_delays(const char* direction, const reports::Histogram& delay) {
  std::vector<std::string> row{direction};
  for (const double ms : {static_cast<double>(delay.min) / 1e6, delay.mean(), delay.quantile(0.5),
                          delay.quantile(0.99), static_cast<double>(delay.max) / 1e6})
    row.push_back(fmt::format("{:.1f}", ms));
  return row;
}

}  // namespace

void Passage::settled(const Datagram& datagram) {
  const Fate& fate = datagram.fate;
  ++received;
  bytes += datagram.bytes.size();
  duplicated += fate.copy_count > 1 ? 1 : 0;
  if (fate.drop != Drop::no) ++dropped[fate.drop];
  for (const Copy& copy : fate.arrivals()) corrupted += copy.flipped_bit == Copy::intact ? 0 : 1;
}

reports::Json to_json(const Passage& passage) {
  const reports::Histogram& delay = passage.delay;
  reports::Json json{{"received", passage.received},     {"bytes", passage.bytes},
                     {"forwarded", delay.total},         {"dropped", 0},
                     {"duplicated", passage.duplicated}, {"corrupted", passage.corrupted},
                     {"drops", reports::Json::object()}, {"delay_ms", nullptr}};
  for (const auto& [cause, count] : passage.dropped) {
    json["drops"][name_of(cause)] = count;
    json["dropped"] = json["dropped"].get<std::uint64_t>() + count;
  }
  if (delay.total > 0)
    json["delay_ms"] = {{"min", static_cast<double>(delay.min) / 1e6},
                        {"mean", delay.mean()},
                        {"p50", delay.quantile(0.5)},
                        {"p99", delay.quantile(0.99)},
                        {"max", static_cast<double>(delay.max) / 1e6}};
  return json;
}

std::string to_text(const BothWays<Passage>& passages) {
  reports::Table counts{"",
                        {{"direction"},
                         {"received", true},
                         {"bytes", true},
                         {"forwarded", true},
                         {"dropped", true},
                         {"duplicated", true},
                         {"corrupted", true},
                         {"drops by cause"}}};
  reports::Table delays{"",
                        {{"delay added"},
                         {"min ms", true},
                         {"mean ms", true},
                         {"p50 ms", true},
                         {"p99 ms", true},
                         {"max ms", true}}};
  for (const Direction direction : {up, down}) {
    const Passage& passage = passages[direction];
    counts.rows.push_back(passage_counts(direction == up ? "up" : "down", passage));
    if (passage.delay.total > 0)
      delays.rows.push_back(
          passage_delays(direction == up ? "going up" : "going down", passage.delay));
  }
  return to_text(counts) + (delays.rows.empty() ? "" : "\n" + to_text(delays));
}

}  // namespace squall::sim
