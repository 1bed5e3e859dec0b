#include "squall/sim/experiments/findings/evidence.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "squall/sim/scenario/paths.hpp"

namespace squall::sim::rules {
namespace {

Demand demand_of(const Flow& flow, Direction direction, Duration duration) {
  constexpr double headers = 60;
  const bool is_own = flow.direction == direction;
  if (!is_own && flow.reply == 0) return {};
  const auto on_wire = [&](double size) {
    return headers + (is_own ? size * (flow.history + 1) : flow.reply);
  };
  if (flow.listed.empty()) {
    // What waits for an answer is taken at its least.
    const double rate =
        flow.arrival == Flow::Arrival::after_reply ? std::min(flow.rate, 1.0) : flow.rate;
    const double size = flow.is_games ? flow.min_size : (flow.min_size + flow.max_size) / 2.0;
    return {8 * rate * on_wire(size), std::ceil(flow.burst) * on_wire(flow.max_size)};
  }
  Demand demand;
  std::map<Time, double> bytes_by_time;
  for (const Creation& each : flow.listed) {
    const double bytes = on_wire(each.size > 0 ? each.size : flow.mean_size());
    demand.bits_per_second += 8000 * bytes / milliseconds_of(duration);
    demand.bytes_at_once = std::max(demand.bytes_at_once, bytes_by_time[each.at] += bytes);
  }
  return demand;
}

bool fits_easily(const Demand& demand, const Capacity& capacity, std::size_t queue) {
  constexpr double spare = 4;
  if (capacity.trace) return false;
  return !capacity.limited() || (spare * demand.bits_per_second < capacity.mean_bits_per_second() &&
                                 spare * demand.bytes_at_once < static_cast<double>(queue));
}

}  // namespace

bool Way::has_bottleneck() const {
  return std::ranges::any_of(path().states(),
                             [](const Conditions& state) { return state.capacity.limited(); });
}

std::optional<double> Way::least_bits_per_second() const {
  std::optional<double> least;
  for (const Conditions& state : path().states()) {
    if (state.capacity.trace) return std::nullopt;
    if (state.capacity.limited())
      least = std::min(least.value_or(HUGE_VAL), state.capacity.mean_bits_per_second());
  }
  return least;
}

double Way::unloaded_ms() const {
  constexpr int draws = 256;
  Duration slowest{};
  for (const Conditions& state : path().states()) {
    Random random(0);
    Duration sum{};
    for (int i = 0; i < draws; ++i) sum += state.delay.draw(random);
    slowest = std::max(slowest, sum / draws);
  }
  return milliseconds_of(slowest) + reports::ratio(met.kept_in_order_us, met.delay.total) / 1000;
}

Evidence::Evidence(const CellPlan& plan, const reports::Tally& counts)
    : scenario(plan.scenario()),
      protocol(plan.protocol()),
      transport(plan.transport),
      tally(counts),
      link(counts.link().value_or(reports::Link())) {
  for (std::size_t i = 0; i < scenario.groups.size(); ++i) {
    const auto& own = tally.groups[i].link;
    if (!own) continue;
    const Group& group = scenario.groups[i];
    const double seconds =
        milliseconds_of(scenario.duration) / 1000 * static_cast<double>(own->clients);
    const std::string whose = scenario.groups.size() > 1 ? " for " + group.name : "";
    ways.push_back({group, up, own->up, seconds, "up" + whose});
    ways.push_back({group, down, own->down, seconds, "down" + whose});
  }
}

Demand Evidence::demand(Direction direction, const std::function<bool(const Flow&)>& counts) const {
  Demand all;
  for (const Flow& flow : scenario.flows) {
    if (counts && !counts(flow)) continue;
    Demand own = demand_of(flow, direction, scenario.duration);
    if (flow.pace > 0 && flow.direction == direction)
      own = {static_cast<double>(flow.pace), static_cast<double>(flow.split)};
    all.bits_per_second += own.bits_per_second;
    all.bytes_at_once = std::max(all.bytes_at_once, own.bytes_at_once);
  }
  return all;
}

bool Evidence::resends(const Flow& flow) const {
  return protocol.foreign || protocol.promises()[flow.direction].of(flow.reliability).arrives;
}

double Evidence::share_dropped_at_egress() const {
  return reports::ratio(tally.wire.dropped_egress, link.down.datagrams());
}

Duration Evidence::tick(Direction direction) const { return scenario.ticks().longest[direction]; }

bool Evidence::any_computer(Direction direction, bool (*test)(const Computer&)) const {
  return direction == down ? test(scenario.server.computer)
                           : std::ranges::any_of(scenario.groups, test, &Group::computer);
}

bool Evidence::has_room_for_more() const {
  BothWays<Demand> demands{demand(up), demand(down)};
  for (const FilterPlan& filter : protocol.filters) {
    for (Demand& each : demands)
      each = {each.bits_per_second * filter.load, each.bytes_at_once * filter.load};
  }
  const BothWays<Promises> promises = protocol.promises();
  const std::size_t largest_packet =
      std::max(promises[up].mtu, promises[down].mtu) + protocol.envelope.headers;
  // ACKs go the other way, at up to one small datagram for each message.
  const auto with_acks = [&](Direction direction) {
    return Demand{
        demands[direction].bits_per_second + demands[opposite(direction)].bits_per_second / 4,
        demands[direction].bytes_at_once};
  };
  for (const Way& way : ways) {
    // After an outage, it is luck whose timer comes due first.
    const auto fits = [&](const Conditions& state) {
      return state.loss.when_good < 1 &&
             (state.corrupt == 0 || promises[opposite(way.direction)].detects_damage) &&
             (state.fragment_oversize || state.mtu >= largest_packet) &&
             fits_easily(with_acks(way.direction), state.capacity, state.queue_limit());
    };
    if (!way.path().competing.empty() || !way.path().outages.empty() || way.path().policer ||
        !std::ranges::all_of(way.path().states(), fits))
      return false;
  }
  for (const Direction direction : {up, down}) {
    if (any_computer(direction, [](const Computer& each) { return each.has_limited_socket(); }))
      return false;
  }
  const auto& egress = scenario.server.egress;
  if (!egress) return true;
  const Capacity capacity{egress->bits_per_second};
  const Demand each = with_acks(down);
  return fits_easily(
      {each.bits_per_second * scenario.clients(), each.bytes_at_once * scenario.clients()},
      capacity, egress->queue.value_or(capacity.default_queue(Conditions().mtu)));
}

Remark Evidence::advise(const std::string& evidence, const Counsel& counsel) const {
  Remark remark(joined_sentences(joined_sentences(evidence, counsel.cause), counsel.remedy));
  for (const auto& [key, value, is_for_each_end] : counsel.changes) {
    const bool sets_each = is_for_each_end && protocol.guidance.has_own_ends;
    for (const char* end : sets_each ? std::vector{"client.", "server."} : std::vector{""}) {
      remark.settings.push_back(
          fmt::format("transports.{}.{}{}={}", step_to(protocol.name, transport), end, key, value));
    }
  }
  return remark;
}

Remark Evidence::advise_if_room(const std::string& evidence, const Counsel& counsel,
                                bool is_safe) const {
  if (counsel.remedy.empty() || (is_safe && has_room_for_more())) return advise(evidence, counsel);
  return advise(evidence, {counsel.cause,
                           "Other settings may help or harm here; squall explain tries them."});
}

std::vector<std::string> Evidence::settings_for_larger_sockets() const {
  std::vector<std::string> settings;
  const auto widen = [&](const std::string& path, const Computer& computer, Direction incoming,
                         double senders) {
    // One that is read too slowly would only fill up with older datagrams.
    const bool is_read_in_full =
        computer.reads == Computer::reads_on_arrival || computer.reads == Computer::reads_all;
    if (computer.socket_buffer == unlimited_queue || !is_read_in_full) return;
    Duration stall{};
    for (const Period& each : computer.stalls)
      stall = std::max(stall, std::min(each.length, scenario.duration));
    const double seconds = milliseconds_of(computer.tick + stall) / 1000;
    const Demand data = demand(incoming);
    const double bits_per_second =
        data.bits_per_second + demand(opposite(incoming)).bits_per_second / 4;
    // Twice that, for resends and for what the link bunches.
    const double bytes = 2 * senders * (data.bytes_at_once + bits_per_second / 8 * seconds);
    if (bytes <= static_cast<double>(computer.socket_buffer) || bytes > 0x1p28) return;
    settings.push_back(
        fmt::format("{}.socket_buffer={}", path, std::bit_ceil(static_cast<std::uint64_t>(bytes))));
  };
  for (std::size_t i = 0; i < scenario.groups.size(); ++i) {
    const Group& group = scenario.groups[i];
    const bool is_listed = scenario.groups.size() > 1 || group.name != Group().name;
    widen(is_listed ? fmt::format("clients.{}.client", i) : "client", group.computer, down, 1);
  }
  widen("server", scenario.server.computer, up,
        std::ceil(reports::ratio(scenario.clients(), scenario.server.instances)));
  return settings;
}

std::string Evidence::setting_of_flow(std::size_t flow, const std::string& assignment) const {
  return path_of_flow(scenario, flow) + "." + assignment;
}

std::string joined_sentences(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : " ") + second;
}

double milliseconds_of(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

}  // namespace squall::sim::rules
