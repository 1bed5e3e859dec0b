#include "squall/reports/result/tally.hpp"

#include <tuple>

#include "squall/reports/result/marked_flows.hpp"

namespace squall::reports {
namespace {

void add_up(std::uint64_t& into, std::uint64_t from) { into += from; }
/// A setting, which is the same in all runs that have it.
void add_up(std::int32_t& into, std::int32_t from) { into = std::max(into, from); }

void add_up(Spread& into, const Spread& from) {
  into = {into.runs + from.runs, into.sum + from.sum, into.squares + from.squares};
}
void add_up(Histogram& into, const Histogram& from) { into.merge(from); }
void add_up(Feel& into, const Feel& from) { into.merge(from); }
void add_up(GroupSlice& into, const GroupSlice& from) {
  into = {into.sent + from.sent, into.in_time + from.in_time};
}
void add_up(Counts& into, const Counts& from) {
  for (const auto& [name, value] : from) add_count(into, name, value);
}

void add_up(Crossings& into, const Crossings& from) {
  into.dropped += from.dropped;
  into.overflowed += from.overflowed;
  into.delay.merge(from.delay);
  into.overtaking += from.overtaking;
  into.kept_in_order_us += from.kept_in_order_us;
  into.peak_loss_us = std::max(into.peak_loss_us, from.peak_loss_us);
  if (from.ip_bytes) into.ip_bytes = into.ip_bytes.value_or(0) + *from.ip_bytes;
}

void add_up(LockstepTally& into, const LockstepTally& from) {
  const std::uint64_t longest = std::max(into.longest_stall_us, from.longest_stall_us);
  LockstepTally::members([&](const char*, auto member) { into.*member += from.*member; });
  into.longest_stall_us = longest;
}

void add_up(std::map<std::uint64_t, std::uint64_t>& into,
            const std::map<std::uint64_t, std::uint64_t>& from) {
  for (const auto& [value, count] : from) into[value] += count;
}

void add_up(std::map<std::string, Readings>& into, const std::map<std::string, Readings>& from) {
  for (const auto& [name, readings] : from) {
    into[name].from_zero.merge(readings.from_zero);
    into[name].below_zero.merge(readings.below_zero);
  }
}

void add_up(std::vector<Violation>& into, const std::vector<Violation>& from) {
  constexpr std::uint64_t kept_of_each = 5;
  std::vector<Violation> all = std::move(into);
  all.insert(all.end(), from.begin(), from.end());
  std::ranges::sort(all, {}, [](const Violation& each) {
    return std::tie(each.seed, each.time_ns, each.property);
  });
  Counts seen;
  std::erase_if(all, [&](const Violation& each) { return ++seen[each.property] > kept_of_each; });
  into = std::move(all);
}

void add_up(std::vector<Player>& into, const std::vector<Player>& from) {
  into.insert(into.end(), from.begin(), from.end());
  keep_worst(into);
}

void add_up(std::vector<Run>& into, const std::vector<Run>& from) {
  for (const Run& run : from) {
    if (into.size() == Run::most_kept && run.seed > into.back().seed) return;
    into.insert(std::ranges::upper_bound(into, run.seed, {}, &Run::seed), run);
    if (into.size() > Run::most_kept) into.pop_back();
  }
}

template <class T>
void add_up(T& into, const T& from);
template <class T>
void add_up(std::vector<T>& into, const std::vector<T>& from);

/// By now the two have the same flows.
void add_up(ProgramRuns& into, const ProgramRuns& from) {
  add_up(into.server, from.server);
  into.broken += from.broken;
  into.flows = from.flows;
  for (const auto& [finding, deeds] : from.warnings) {
    for (const std::string& deed : deeds) into.warn(finding, deed);
  }
}

template <class T>
void add_up(std::optional<T>& into, const std::optional<T>& from) {
  if (from) add_up(into ? *into : into.emplace(), *from);
}

template <class T>
void add_up(std::vector<T>& into, const std::vector<T>& from) {
  into.resize(std::max(into.size(), from.size()));
  for (std::size_t i = 0; i < from.size(); ++i) add_up(into[i], from[i]);
}

template <class T>
void add_up(T& into, const T& from) {
  T::members([&](const char*, auto member) { add_up(into.*member, from.*member); });
}

std::vector<std::uint32_t> quantile_buckets(const Histogram& histogram) {
  std::vector<std::uint32_t> buckets;
  for (const double share : Sample::quantiles) {
    if (histogram.total > 0) buckets.push_back(histogram.quantile_bucket(share));
  }
  return buckets;
}

void note_shares(Traffic& traffic) {
  if (traffic.messages.sent == 0) return;
  const auto note = [&](Within& within) {
    within.millionths = Spread::of(within.count * 1'000'000 / traffic.messages.sent);
  };
  std::ranges::for_each(traffic.within, note);
  if (traffic.on_time) note(*traffic.on_time);
}

ClientSample sample_of_clients(const std::optional<Link>& link,
                               const std::optional<GameTally>& game, const GameTally* whole,
                               const std::optional<ProgramTally>& programs) {
  ClientSample sample;
  if (programs) {
    std::map<std::string, double>& gated = sample.programs.emplace();
    for (const auto& [path, value, is_gated] : figures_of(*programs)) {
      if (is_gated && value) gated[path] = *value;
    }
  }
  if (const auto bytes = link ? link->mean_bytes() : std::nullopt)
    sample.bytes = {static_cast<std::uint64_t>((*bytes)[0]),
                    static_cast<std::uint64_t>((*bytes)[1])};
  for (const GameFigure& figure : game ? figures_of(*game, whole) : std::vector<GameFigure>()) {
    if (figure.heading != nullptr) sample.game.push_back(figure.value.value_or(0));
  }
  return sample;
}

}  // namespace

std::optional<std::array<double, 2>> Link::mean_bytes() const {
  if (!up.ip_bytes || !down.ip_bytes) return std::nullopt;
  return std::array{ratio(*up.ip_bytes, clients), ratio(*down.ip_bytes, clients)};
}

bool Traffic::balances() const {
  const Wide counted = Wide{messages.delivered} + messages.refused + messages.abandoned;
  return counted + remainder.lost + remainder.late == messages.sent;
}

Sample Sample::of(const Traffic& traffic) {
  Sample sample{traffic.messages.sent,
                traffic.messages.delivered,
                {},
                quantile_buckets(traffic.latency),
                quantile_buckets(traffic.round_trip)};
  for (const Within& within : traffic.within) sample.within.push_back(within.count);
  return sample;
}

void add_count(Counts& counts, const std::string& name, std::uint64_t value) {
  std::uint64_t& count = counts[name];
  count = name.starts_with("peak_") ? std::max(count, value) : count + value;
}

Tally Tally::sized(std::size_t deadlines, std::size_t flows, std::size_t groups) {
  Tally tally;
  tally.all.within.resize(deadlines);
  tally.flows.assign(flows, tally.all);
  tally.groups.assign(groups, {tally.all, {}, Link()});
  tally.slices.resize(Slice::count);
  return tally;
}

void Tally::merge(const Tally& other) {
  if (!programs || !other.programs || programs->flows == other.programs->flows) {
    add_up(*this, other);
    return;
  }
  Tally widened = other;
  add_marked_flows(widened, programs->flows);
  add_marked_flows(*this, other.programs->flows);
  add_up(*this, widened);
}

void Tally::add(Violation violation) {
  if (programs) programs->broken = 1;
  if (failed_runs.emplace(violation.property, 1).second) violations.push_back(std::move(violation));
}

void Tally::close_run(std::uint64_t seed, std::uint64_t bits) {
  runs = 1;
  bits_per_second = Spread::of(bits);
  note_shares(all);
  Run run{seed, bits, sessions().opened, sessions().survived, Sample::of(all), {}, {}};
  for (Traffic& flow : flows) {
    note_shares(flow);
    if (flows.size() > 1) run.flows.push_back(Sample::of(flow));
  }
  const std::optional<GameTally> whole = game();
  std::vector<ClientSample> clients{sample_of_clients(link(), whole, nullptr, all_programs())};
  std::vector<Sample> group_flows;
  for (Group& group : groups) {
    note_shares(group.traffic);
    if (groups.size() == 1) continue;
    run.groups.push_back(Sample::of(group.traffic));
    clients.push_back(
        sample_of_clients(group.link, group.game, whole ? &*whole : nullptr, group.programs));
    for (Traffic& flow : group.flows ? std::span(*group.flows) : std::span<Traffic>()) {
      note_shares(flow);
      group_flows.push_back(Sample::of(flow));
    }
  }
  run.clients = std::move(clients);
  if (!group_flows.empty()) run.group_flows = std::move(group_flows);
  by_seed.emplace().push_back(std::move(run));
}

std::uint64_t Tally::counter(const std::string& name) const {
  const auto found = counters.find(name);
  return found == counters.end() ? 0 : found->second;
}

Sessions Tally::sessions() const {
  Sessions total;
  for (const Group& group : groups) add_up(total, group.sessions);
  return total;
}

std::optional<Link> Tally::link() const {
  std::optional<Link> total;
  for (const Group& group : groups) add_up(total, group.link);
  return total;
}

std::optional<GameTally> Tally::game() const {
  std::optional<GameTally> total;
  for (const Group& group : groups) add_up(total, group.game);
  return total;
}

std::optional<ProgramTally> Tally::all_programs() const {
  std::optional<ProgramTally> total = programs ? std::optional(programs->server) : std::nullopt;
  for (const Group& group : groups) add_up(total, group.programs);
  return total;
}

const Traffic* Tally::flow_of_group(std::size_t group, std::size_t flow) const {
  if (groups.size() == 1) return &flows.at(flow);
  const Group& own = groups.at(group);
  if (flows.size() == 1) return &own.traffic;
  return own.flows ? &own.flows->at(flow) : nullptr;
}

std::vector<const Feel*> Tally::feel_by_group(std::size_t flow) const {
  std::vector<const Feel*> parts;
  for (const Group& group : groups) {
    if (group.feel) parts.push_back(&group.feel->at(flow));
  }
  return parts;
}

Feel merged(std::span<const Feel* const> parts) {
  Feel whole;
  for (const Feel* part : parts) whole.merge(*part);
  return whole;
}

void merge(Traffic& into, const Traffic& from) { add_up(into, from); }

void merge(std::optional<GameTally>& into, const GameTally& from) {
  add_up(into ? *into : into.emplace(), from);
}
void merge(Link& into, const Link& from) { add_up(into, from); }

void keep_worst(std::vector<Player>& players) {
  const auto badness = [](const Player& player) {
    return std::tuple(~player.timeouts, !player.rejected.value_or(false),
                      player.sent == 0 ? 1.0 : ratio(player.in_time, player.sent),
                      ~player.max_latency_us, player.seed, player.client);
  };
  const auto kept = std::min<std::ptrdiff_t>(std::ssize(players), 10);
  std::ranges::partial_sort(players, players.begin() + kept, {}, badness);
  players.erase(players.begin() + kept, players.end());
}

}  // namespace squall::reports
