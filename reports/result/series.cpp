#include "squall/reports/result/series.hpp"

#include <cmath>

namespace squall::reports {
namespace {

using Figure = std::optional<double>;

Figure share_if_any(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? Figure() : ratio(part, whole);
}

Series series_of(const Cell& cell, Figure value, auto in_run) {
  Series series{value};
  if (!cell.tally.by_seed) return series;
  std::vector<double> values;
  for (const Run& run : *cell.tally.by_seed) {
    if (const Figure figure = in_run(run)) values.push_back(series.by_seed[run.seed] = *figure);
  }
  series.moments = Moments::of(values);
  return series;
}

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& each : lower) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  return lower;
}

Moments divided(const Moments& moments, double by) {
  return {moments.count, moments.mean / by, moments.variance / by / by};
}

Series quantile_series(const Part& part, std::size_t which, Histogram Traffic::* histogram,
                       std::vector<std::uint32_t> Sample::* buckets) {
  constexpr double doubling = 128;
  const Histogram& pooled = part.traffic().*histogram;
  const Figure value =
      pooled.total == 0 ? Figure() : pooled.quantile_bucket(Sample::quantiles.at(which)) / doubling;
  return series_of(*part.cell, value, [&](const Run& run) {
    const auto& own = part.in(run).*buckets;
    return own.empty() ? Figure() : own.at(which) / doubling;
  });
}

Gap unpaired_gap(const Series& a, const Series& b, double overall) {
  if (a.moments.count > 0 && b.moments.count > 0)
    return {overall, a.moments.mean - b.moments.mean, margin_between(a.moments, b.moments)};
  // One that kept no runs is taken to be as noisy as the other.
  const Moments& known = a.moments.count > 0 ? a.moments : b.moments;
  return {overall, overall, margin_between(known, known)};
}

Series client_series(const Part& part, Figure value, const auto& in_sample) {
  return series_of(*part.cell, value, [&](const Run& run) {
    return run.clients ? Figure(in_sample(run.clients->at(part.is_whole() ? 0 : 1 + part.index)))
                       : Figure();
  });
}

}  // namespace

std::vector<Part> Part::within(const Cell& cell) {
  std::vector<Part> parts;
  parts.reserve(cell.tally.flows.size() + cell.tally.groups.size());
  for (std::size_t i = 0; i < cell.tally.flows.size(); ++i) parts.push_back({&cell, Kind::flow, i});
  for (std::size_t i = 0; i < cell.tally.groups.size(); ++i)
    parts.push_back({&cell, Kind::group, i});
  return parts;
}

std::vector<Part> Part::group_flows(const Cell& cell) {
  std::vector<Part> parts;
  for (std::size_t group = 0; group < cell.tally.groups.size(); ++group) {
    for (std::size_t flow = 0; cell.tally.groups[group].flows && flow < cell.tally.flows.size();
         ++flow)
      parts.push_back({&cell, Kind::group_flow, group, flow});
  }
  return parts;
}

Part Part::owning(const Cell& cell, std::string_view path) {
  const std::string lower = in_lower_case(path);
  Part owner{&cell};
  // A name may hold dots, and so begin with another.
  const auto consider = [&](const Part& part) {
    if (part.path().size() > owner.path().size() && lower.starts_with(in_lower_case(part.path())))
      owner = part;
  };
  std::ranges::for_each(within(cell), consider);
  const Part group = owner;
  for (std::size_t flow = 0; group.kind == Kind::group && flow < cell.tally.flows.size(); ++flow) {
    if (cell.tally.flow_of_group(group.index, flow) != nullptr)
      consider({&cell, Kind::group_flow, group.index, flow});
  }
  return owner;
}

const Traffic& Part::traffic() const {
  if (kind == Kind::all) return cell->tally.all;
  if (kind == Kind::group_flow) return *cell->tally.flow_of_group(index, flow);
  return kind == Kind::flow ? cell->tally.flows.at(index) : cell->tally.groups.at(index).traffic;
}

Sessions Part::sessions() const {
  return is_of_group() ? cell->tally.groups.at(index).sessions : cell->tally.sessions();
}

std::optional<Link> Part::link() const {
  return is_of_group() ? cell->tally.groups.at(index).link : cell->tally.link();
}

std::optional<GameTally> Part::game() const {
  return is_of_group() ? cell->tally.groups.at(index).game : cell->tally.game();
}

std::vector<GameFigure> Part::game_figures() const {
  const std::optional<GameTally> own = game();
  const std::optional<GameTally> whole = is_of_group() ? cell->tally.game() : std::nullopt;
  return own ? figures_of(*own, whole ? &*whole : nullptr) : std::vector<GameFigure>();
}

std::vector<ProgramFigure> Part::program_figures() const {
  const auto own =
      is_of_group() ? cell->tally.groups.at(index).programs : cell->tally.all_programs();
  return own ? figures_of(*own) : std::vector<ProgramFigure>();
}

std::int64_t Part::playing_ns() const {
  std::uint64_t client_us = 0;
  std::uint64_t clients = 0;
  for (std::size_t i = 0; i < cell->tally.groups.size(); ++i) {
    const Group& group = cell->tally.groups[i];
    if (!group.programs || !group.link || (is_of_group() && i != index)) continue;
    client_us += group.programs->client_us;
    clients += group.link->clients;
  }
  return client_us == 0 ? cell->duration_ns
                        : static_cast<std::int64_t>(std::ceil(1e3 * ratio(client_us, clients)));
}

const Sample& Part::in(const Run& run) const {
  if (is_whole()) return run.all;
  if (kind != Kind::group_flow) return (kind == Kind::flow ? run.flows : run.groups).at(index);
  if (run.group_flows) return run.group_flows->at(index * run.flows.size() + flow);
  return run.groups.empty() ? run.flows.at(flow) : run.groups.at(index);
}

std::string Part::name() const {
  if (kind == Kind::all) return "";
  if (kind == Kind::flow) return "flow " + cell->flow_names.at(index);
  return (kind == Kind::group ? "" : "flow " + cell->flow_names.at(flow) + " of ") + "group " +
         cell->group_names.at(index);
}

std::string Part::path() const {
  if (kind == Kind::all) return "";
  if (kind == Kind::flow) return "flows." + cell->flow_names.at(index) + ".";
  return "groups." + cell->group_names.at(index) +
         (kind == Kind::group ? "" : ".flows." + cell->flow_names.at(flow)) + ".";
}

std::string Part::figure_in(std::string_view whole_path) const {
  return in_lower_case(whole_path.substr(path().size()));
}

bool Part::is_stream() const {
  constexpr double least_rate = 8;
  const std::size_t own = kind == Kind::flow ? index : flow;
  std::uint64_t viewers = 0;
  for (const Feel* feel : cell->tally.feel_by_group(own)) viewers += feel->viewers + feel->starved;
  return ratio(cell->tally.flows.at(own).messages.sent, viewers) * 1e9 >=
         least_rate * static_cast<double>(playing_ns());
}

bool Part::is_whole() const {
  const bool has_all_flows =
      kind == Kind::all || kind == Kind::group || cell->tally.flows.size() == 1;
  return has_all_flows && (!is_of_group() || cell->tally.groups.size() == 1);
}

Series Series::on_time(const Part& part) {
  const Traffic& traffic = part.traffic();
  if (!traffic.on_time) return {};
  return {share_if_any(traffic.on_time->count, traffic.messages.sent),
          {},
          divided(traffic.on_time->millionths.moments(), 1e6)};
}

Series Series::within(const Part& part, std::size_t deadline) {
  const Within& within = part.traffic().within.at(deadline);
  Series series = series_of(
      *part.cell, share_if_any(within.count, part.traffic().messages.sent), [&](const Run& run) {
        return share_if_any(part.in(run).within.at(deadline), part.in(run).sent);
      });
  series.moments = divided(within.millionths.moments(), 1e6);
  return series;
}

Series Series::delivered(const Part& part) {
  const Messages& messages = part.traffic().messages;
  return series_of(
      *part.cell, share_if_any(messages.delivered, messages.sent),
      [&](const Run& run) { return share_if_any(part.in(run).delivered, part.in(run).sent); });
}

Series Series::survival(const Cell& cell) {
  const Sessions sessions = cell.tally.sessions();
  Series series = series_of(cell, share_if_any(sessions.survived, sessions.opened),
                            [](const Run& run) { return share_if_any(run.survived, run.opened); });
  if (const double share = series.value.value_or(0); !cell.tally.by_seed)
    series.moments = {sessions.opened, share, share * (1 - share)};
  return series;
}

Series Series::latency(const Part& part, std::size_t which) {
  return quantile_series(part, which, &Traffic::latency, &Sample::latency);
}

Series Series::round_trip(const Part& part, std::size_t which) {
  return quantile_series(part, which, &Traffic::round_trip, &Sample::round_trip);
}

Series Series::latency_ms(const Part& part, std::size_t which) {
  const Histogram& pooled = part.traffic().latency;
  if (pooled.total == 0) return {};
  return series_of(*part.cell, pooled.quantile(Sample::quantiles.at(which)), [&](const Run& run) {
    const auto& buckets = part.in(run).latency;
    if (buckets.empty()) return Figure();
    return Figure(pooled.value_at(
        std::min<std::size_t>(buckets.at(which) - pooled.first, pooled.counts.size() - 1)));
  });
}

Series Series::kbit_per_second(const Cell& cell) {
  Series series = series_of(cell, cell.kbit_per_second(), [](const Run& run) {
    return Figure(ratio(run.bits_per_second, 1000));
  });
  series.moments = divided(cell.tally.bits_per_second.moments(), 1e3);
  return series;
}

Series Series::kbit_one_way(const Part& part, std::size_t way) {
  const std::optional<Link> link = part.link();
  const auto bytes = link ? link->mean_bytes() : std::nullopt;
  if (!bytes) return {};
  const double scale = 8e6 / static_cast<double>(part.playing_ns());
  return client_series(part, scale * bytes->at(way), [&](const ClientSample& sample) {
    return scale * static_cast<double>(sample.bytes.at(way));
  });
}

Series Series::of_game(const Part& part, std::size_t which, Figure overall) {
  return client_series(part, overall, [&](const ClientSample& sample) {
    return which < sample.game.size() ? Figure(sample.game[which]) : Figure();
  });
}

Series Series::of_programs(const Part& part, const ProgramFigure& figure) {
  return client_series(part, figure.value, [&](const ClientSample& sample) {
    return sample.programs && sample.programs->contains(figure.path)
               ? Figure(sample.programs->at(figure.path))
               : Figure();
  });
}

Series Series::ranked(const Cell& cell, Figure overall) {
  return series_of(cell, overall, [](const Run& run) { return run.ranked; });
}

Series Series::of_kept_runs() const {
  std::vector<double> values;
  values.reserve(by_seed.size());
  for (const auto& [seed, each] : by_seed) values.push_back(each);
  return {value, by_seed, Moments::of(values)};
}

bool Gap::exceeds(double least, double margins) const {
  if (std::abs(overall) <= least) return false;
  return !margin || (overall > 0 ? by_run : -by_run) > margins * *margin;
}

Gap gap_between(const Series& a, const Series& b) {
  const Gap unpaired = unpaired_gap(a, b, a.value.value_or(0) - b.value.value_or(0));
  std::vector<double> differences;
  for (const auto& [seed, value] : a.by_seed) {
    if (const auto other = b.by_seed.find(seed); other != b.by_seed.end())
      differences.push_back(value - other->second);
  }
  const std::size_t fewest = std::min(a.by_seed.size(), b.by_seed.size());
  if (differences.size() < 2 || 4 * differences.size() < 3 * fewest) return unpaired;
  const Moments paired = Moments::of(differences);
  const bool some_are_not_kept = std::min(a.moments.count, b.moments.count) > fewest;
  if (some_are_not_kept && unpaired.margin < paired.margin()) return unpaired;
  return {unpaired.overall, paired.mean, paired.margin()};
}

}  // namespace squall::reports
