#include "squall/sim/engine/programs/program_meter.hpp"

namespace squall::sim {
namespace {

template <class Part>
Part& made(std::optional<Part>& part) {
  return part ? *part : part.emplace();
}

/// The time between a flow's messages to or from one client, if it keeps to one. A receiver then
/// expects each, even if a stall keeps it from being sent.
std::optional<Duration> beat_of(std::size_t flow,
                                const std::vector<MessageMarks::Message>& messages) {
  constexpr std::size_t fewest = 8;
  std::set<std::pair<std::uint32_t, std::int64_t>> sendings;
  for (const MessageMarks::Message& each : messages) {
    if (each.flow == flow) sendings.emplace(each.client, each.sent / 1us);
  }
  std::vector<Duration> gaps;
  for (auto one = sendings.begin(); one != sendings.end() && std::next(one) != sendings.end();
       ++one) {
    if (std::next(one)->first == one->first)
      gaps.emplace_back((std::next(one)->second - one->second) * 1us);
  }
  if (gaps.size() < fewest) return std::nullopt;
  std::ranges::sort(gaps);
  const Duration usual = gaps[gaps.size() / 2];
  // A loop that is not in step with its frames is now and then a frame early or late.
  const auto near = std::ranges::count_if(
      gaps, [&](Duration gap) { return 5 * gap >= 2 * usual && 10 * gap <= 21 * usual; });
  return 10 * near >= 9 * std::ssize(gaps) ? std::optional(usual) : std::nullopt;
}

}  // namespace

ProgramMeter::ProgramMeter(const RunSpec& spec, const ProgramPlan& plan)
    : spec_(spec),
      freeze_after_(plan.freeze_after),
      wire_(spec),
      marks_(spec.clients.end),
      clients_(spec.clients.end) {
  plan.name_figures_in(tally());
}

reports::ProgramRuns& ProgramMeter::runs() { return made(tally().programs); }

reports::ProgramTally& ProgramMeter::of_host(std::uint32_t host) {
  return host == clients_.size() ? runs().server
                                 : made(tally().groups[group_of(spec_.scenario, host)].programs);
}

reports::ProgramWay& ProgramMeter::way(std::uint32_t client, Direction direction) {
  return direction == up ? of_host(client).up : of_host(client).down;
}

void ProgramMeter::warn(std::uint32_t host, Oddity oddity, const std::string& deed) {
  runs().warn(oddity_ids.at(static_cast<std::size_t>(oddity)),
              (host == clients_.size() ? "The server " : "A client ") + deed);
}

void ProgramMeter::settled(const Datagram& datagram) {
  const Label& label = datagram.label;
  wire_.carried(datagram, {});
  for (Time& since : clients_[label.client].last_arrival)
    since = since == never ? datagram.sent : since;
  wire_.hash(datagram.sent, label.client, label.direction, false, datagram.bytes);
  if (wire_.counts(datagram.sent))
    way(label.client, label.direction).sizes.record(datagram.bytes.size() * 1'000'000);
  if (label.direction == down && datagram.fate.drop != Drop::no)
    marks_.dropped_on_way_down(label.client, datagram.sent);
}

void ProgramMeter::arrived(const Arrival& arrival, Time now) {
  const Label& label = arrival.label;
  marks_.arrived(label.client, label.direction, arrival.sent, now);
  count_gap(label.client, label.direction, now);
  clients_[label.client].last_arrival[label.direction] = now;
}

/// There is none before the first datagram is sent, nor once either end is gone.
void ProgramMeter::count_gap(std::uint32_t client, Direction direction, Time until) {
  const Time from = clients_[client].last_arrival[direction];
  const Time end = std::min({spec_.scenario.duration, clients_[client].ended, server_ended_});
  if (from > end) return;
  const Duration gap = std::min(until, end) - from;
  reports::ProgramWay& counted = way(client, direction);
  counted.gaps.record(static_cast<std::uint64_t>(gap.count()));
  counted.silences += gap.count() > reports::ProgramWay::silence_ns ? 1 : 0;
}

void ProgramMeter::printed(std::uint32_t host, Time now, std::string_view line) {
  if (const std::string wrong = marks_.read(host, now, line); !wrong.empty())
    warn(host, Oddity::mark_not_read, wrong);
}

void ProgramMeter::ended(std::uint32_t host, Time now) {
  marks_.ended(host, now);
  (host == clients_.size() ? server_ended_ : clients_[host].ended) = now;
}

/// Their flows are known only now, so a meter of their own hears of them afterwards.
void ProgramMeter::add_messages(reports::Tally& tally,
                                const std::vector<MessageMarks::Message>& messages) const {
  Scenario marked = spec_.scenario;
  for (const std::string& name : marks_.flows()) {
    const auto beat = beat_of(marked.flows.size(), messages);
    marked.flows.push_back({.name = name,
                            .rate = beat ? 1e9 / static_cast<double>(beat->count()) : 0,
                            .arrival = beat ? Flow::Arrival::periodic : Flow::Arrival::poisson,
                            .reliability = Reliability::unreliable,
                            .listed = {},
                            .freeze_after = freeze_after_});
  }
  Meter meter({marked, spec_.protocol, spec_.seed});
  for (std::uint32_t client = 0; client < clients_.size(); ++client)
    meter.leaves_at(client, std::min(clients_[client].ended, server_ended_));

  std::vector<std::tuple<Time, bool, std::size_t>> steps;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    if (!meter.counts(messages[i].sent)) continue;
    steps.emplace_back(messages[i].sent, false, i);
    if (messages[i].got != never) steps.emplace_back(messages[i].got, true, i);
  }
  std::ranges::sort(steps);
  for (const auto& [time, is_got, place] : steps) {
    const MessageMarks::Message& message = messages[place];
    const Entry entry{.created = message.sent, .flow = message.flow};
    meter.advance(time);
    is_got ? meter.delivered(time, message.client, entry, false)
           : meter.created(message.client, entry);
    if (message.got == never) meter.lost(message.client, entry, false);
    for (std::uint32_t copy = 0; is_got && copy < message.copies; ++copy)
      meter.count_fault(message.client, message.flow, &reports::Messages::duplicated);
  }
  meter.stop();

  reports::Tally counted = meter.collect();
  tally.all = std::move(counted.all);
  tally.flows = std::move(counted.flows);
  for (std::size_t i = 0; i < tally.groups.size(); ++i) {
    reports::Group& group = counted.groups[i];
    group.link = std::move(tally.groups[i].link);
    group.programs = std::move(tally.groups[i].programs);
    // Whether they are connected is the programs' own affair.
    group.sessions = {};
  }
  tally.groups = std::move(counted.groups);
  for (std::size_t i = 0; i < tally.slices.size(); ++i)
    counted.slices[i].server_bytes = tally.slices[i].server_bytes;
  tally.slices = std::move(counted.slices);
  tally.worst.clear();
}

reports::Tally ProgramMeter::finish() {
  Duration playing{};
  for (std::uint32_t client = 0; client < clients_.size(); ++client) {
    for (const Direction direction : {up, down}) count_gap(client, direction, never);
    const Duration own = std::clamp(clients_[client].ended, 0ns, spec_.scenario.duration);
    of_host(client).client_us += static_cast<std::uint64_t>(own / 1us);
    playing += own / 1us * 1us;
  }
  const std::vector<MessageMarks::Message> messages = marks_.messages([&](const std::string& flow) {
    runs().warn(oddity_ids.at(static_cast<std::size_t>(Oddity::mark_not_read)),
                "A message of " + flow + " was got that was not marked as sent");
  });
  for (const std::string& name : marks_.flows()) runs().flows.insert(name);
  wire_.stop();
  reports::Tally tally = wire_.collect();
  add_messages(tally, messages);
  // Clients that all end at once have had no time to be measured over.
  if (playing == 0ns) playing = spec_.scenario.duration * std::ssize(clients_);
  tally.close_run(spec_.seed,
                  static_cast<std::uint64_t>(reports::Wide{tally.wire.ip_bytes} * 8'000'000'000U /
                                             static_cast<std::uint64_t>(playing.count())));
  return tally;
}

}  // namespace squall::sim
