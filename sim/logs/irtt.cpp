#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "squall/sim/logs/log_formats.hpp"
#include "squall/sim/logs/log_text.hpp"
#include "squall/sim/logs/send_times.hpp"

namespace squall::sim {
namespace {

using IrttJson = nlohmann::ordered_json;

/// One-way delays carry the offset between two clocks. If that is small, neither is negative, and
/// the fastest each way are alike.
bool clocks_agree(const std::vector<std::pair<Duration, Duration>>& delays) {
  Duration up = 24h;
  Duration down = 24h;
  for (const auto& delay : delays) {
    up = std::min(up, delay.first);
    down = std::min(down, delay.second);
  }
  return up > 0s && down > 0s && up <= 3 * down && down <= 3 * up;
}

/// Keeps a few numbers of each round trip, of the thirty that irtt writes.
class IrttReader final : public IrttJson::json_sax_t {
 public:
  explicit IrttReader(std::size_t size) : size_(size) {}

  bool null() override { return true; }
  bool boolean(bool value) override { return take_word(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return take_number(value); }
  bool number_unsigned(number_unsigned_t value) override {
    return take_number(static_cast<std::int64_t>(std::min<number_unsigned_t>(value, INT64_MAX)));
  }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& value) override { return take_word(value); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_array() override { return leave(); }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool end_object() override {
    leave();
    if (path_ == "/round_trips") end_round_trip();
    return true;
  }
  bool key(string_t& name) override {
    path_.resize(starts_.back());
    path_.append("/").append(name);
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const IrttJson::exception& /*error*/) override {
    if (position < size_)
      throw BadInput(fmt::format("is irtt's JSON, but damaged at byte {}", position));
    log_.remarks.emplace_back("The file is cut short; its whole round trips are read.");
    return false;
  }

  ProbeLog finish(const LogOptions& options) {
    const auto answered =
        static_cast<std::size_t>(std::ranges::count(probes_, false, &Probe::is_lost));
    if (one_way_.delays.size() != answered) {
      one_way_.delays.clear();
    } else if (!clocks_agree(one_way_.delays)) {
      one_way_.delays.clear();
      log_.remarks.emplace_back(
          "The two ends' clocks do not plainly agree, so the one-way delays are left out.");
    }
    if (one_way_.lost_up + one_way_.lost_down > 0 || !one_way_.delays.empty())
      log_.one_way = std::move(one_way_);
    log_.runs.push_back(std::move(probes_));
    settle_send_times(log_, {interval_, options.interval});
    return std::move(log_);
  }

 private:
  struct RoundTrip {
    std::string lost;
    std::optional<Duration> monotonic, wall, both_ways, up, down;
  };

  bool enter() {
    constexpr std::size_t deepest = 32;
    if (starts_.size() == deepest) throw BadInput("is nested too deeply to be irtt's JSON");
    starts_.push_back(path_.size());
    return true;
  }

  bool leave() {
    path_.resize(starts_.back());
    starts_.pop_back();
    return true;
  }

  bool take_word(std::string_view word) {
    if (path_ == "/round_trips/lost") trip_.lost = word;
    return true;
  }

  bool take_number(std::int64_t value) {
    const Duration duration = std::clamp<Duration>(Duration(value), -24h, 1'000'000h);
    std::string_view path = path_;
    if (take_text(path, "/round_trips/")) {
      if (path == "timestamps/client/send/monotonic") trip_.monotonic = duration;
      if (path == "timestamps/client/send/wall") trip_.wall = duration;
      if (path == "delay/rtt") trip_.both_ways = std::clamp<Duration>(duration, 0s, 24h);
      if (path == "delay/send") trip_.up = duration;
      if (path == "delay/receive") trip_.down = duration;
    } else if (value > 0) {
      if (path == "/config/params/interval") interval_ = duration;
      if (path == "/stats/duplicates") log_.duplicates = static_cast<std::uint64_t>(value);
      if (path == "/stats/late_packets") log_.out_of_order = static_cast<std::uint64_t>(value);
    }
    return true;
  }

  void end_round_trip() {
    const RoundTrip trip = std::exchange(trip_, {});
    const bool is_lost = trip.lost.starts_with("true");
    if (!is_lost && !trip.both_ways)
      throw BadInput(
          fmt::format("round_trips[{}]: is not lost, and has no delay.rtt", probes_.size()));
    require_room_for(probes_.size() + 1);
    probes_.push_back({trip.monotonic.value_or(trip.wall.value_or(unstamped)),
                       is_lost ? never : trip.both_ways.value_or(never)});
    if (trip.lost == "true_up") ++one_way_.lost_up;
    if (trip.lost == "true_down") ++one_way_.lost_down;
    if (!is_lost && trip.up && trip.down) one_way_.delays.emplace_back(*trip.up, *trip.down);
  }

  std::size_t size_;
  std::string path_;                 ///< The keys that lead here. Arrays add nothing.
  std::vector<std::size_t> starts_;  ///< The path's length at each open object or array.
  RoundTrip trip_;
  std::vector<Probe> probes_;
  OneWay one_way_;
  std::optional<Duration> interval_;
  ProbeLog log_{.format = "irtt", .runs = {}};
};

}  // namespace

bool is_irtt(std::string_view start) {
  const auto first = LogLines(start).next();
  if (!first || first->text[first->text.find_first_not_of(" \t")] != '{') return false;
  return (has_text(start, "\"round_trips\"") && has_text(start, "\"seqno\"")) ||
         (has_text(start, "\"irtt\"") && has_text(start, "\"json_format\""));
}

ProbeLog read_irtt(std::string_view text, const LogOptions& options) {
  IrttReader reader(text.size());
  IrttJson::sax_parse(text, &reader);
  return reader.finish(options);
}

}  // namespace squall::sim
