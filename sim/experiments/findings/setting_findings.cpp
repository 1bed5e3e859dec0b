#include <fmt/format.h>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/findings/rules.hpp"
#include "squall/sim/scenario/timetable.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim::rules {
namespace {

using reports::ratio;

/// The mean datagrams in a burst, if the path's only long losses are bursts; or else 0.
double burst_length(const Path& path) {
  double length = 0;
  for (const Conditions& state : path.states()) {
    const Loss& loss = state.loss;
    if (loss.when_good == 1 || loss.blackouts.share > 0 || !path.outages.empty()) return 0;
    if (loss.to_bad > 0 && loss.to_good > 0 && loss.to_bad + loss.to_good < 0.99)
      length = std::max(length, 1 / loss.to_good);
  }
  return length;
}

const Policer* policer_of(const Way& way) {
  const std::optional<Policer>& policer = way.path().policer;
  return policer ? &*policer : nullptr;
}

std::vector<std::pair<const char*, Period>> stalls_of(const Scenario& scenario) {
  std::vector<std::pair<const char*, Period>> stalls;
  for (const Group& group : scenario.groups) {
    for (const Period& stall : group.computer.stalls) stalls.emplace_back("client", stall);
  }
  for (const Period& stall : scenario.server.computer.stalls) stalls.emplace_back("server", stall);
  return stalls;
}

std::string tell_of_reads(const char* who, const char* key, const Computer& computer,
                          double per_second) {
  const double per_tick = per_second * milliseconds_of(computer.tick) / 1000;
  if (computer.reads == Computer::reads_on_arrival || per_tick < 0.95 * computer.reads) return "";
  return fmt::format(
      "{} gets {:.2f} datagrams a tick, ACKs included, and reads at most {}, so they pile up in "
      R"(its socket. Read until it is empty: "{}": {{"reads": "each_tick"}}.)",
      who, per_tick, computer.reads, key);
}

}  // namespace

Remark burst_counts_datagrams(const Evidence& seen) {
  constexpr std::uint64_t telling_us = 1'000'000;
  for (const Way& way : seen.ways) {
    const double burst = burst_length(way.path());
    if (burst == 0 || way.met.peak_loss_us < telling_us) continue;
    return fmt::format(
        "A burst of loss {} lasted {:.1f} s. As in netem, it ends only when enough datagrams have "
        "been sent, so a sender that backs off stays in it: these figures are the model's, and "
        R"(unfair to this transport. For blackouts that pass with time, write "loss": {{"share": )"
        R"(..., "lasting": "{:.0f}ms"}}, which is {:.3g} datagrams at this mean rate.)",
        way.name, ratio(way.met.peak_loss_us, 1'000'000),
        std::max(1.0, 1000 * burst * way.seconds / static_cast<double>(way.met.datagrams())),
        burst);
  }
  return {};
}

Remark address_not_followed(const Evidence& seen) {
  const std::uint64_t count = seen.tally.counter("lost_to_new_address");
  if (count == 0) return {};
  return fmt::format(
      "{} of {} sessions were cut off when the client's address changed, as the server went on "
      "with "
      "the old one. No timeout helps: the game must connect again, or use a transport that follows "
      "its clients: {}.",
      count, seen.tally.sessions().opened, command_type(Command::Kind::switch_address).needs);
}

Remark long_outages(const Evidence& seen) {
  for (const Way& way : seen.ways) {
    double clear = 1;
    Duration longest{};
    for (const Outage& outage : way.path().outages) {
      if (outage.length < 1s) continue;
      clear *= 1 - std::chrono::duration<double>(outage.length) / outage.about_every;
      longest = std::max(longest, outage.length);
    }
    const bool met_one = way.met.peak_loss_us >= 500'000 || Duration(way.met.delay.max) >= 500ms;
    if (clear > 0.99 || !met_one) continue;
    return fmt::format(
        "Outages of a second or more, up to {}, stop the link {} for {} of the time. They set the "
        "p99 and cap every share, whatever the transport; it only decides how soon play resumes. "
        "One with no timeout, such as TCP, is never dropped by them, though a player would be "
        R"(gone. To compare the time between them, give the link "outages": [].)",
        spell(longest), way.name, reports::percent(1 - clear));
  }
  return {};
}

Remark long_stall(const Evidence& seen) {
  for (const auto& [whose, stall] : stalls_of(seen.scenario)) {
    if (stall.length < 1s || stall.at >= seen.scenario.duration) continue;
    return fmt::format(
        "The {} stalls {} from {}. It reads and sends nothing meanwhile, so messages wait, and a "
        "transport that runs in the game resends or times out. Only a shorter stall ends the wait.",
        whose, stall.length == never ? "for good" : "for " + spell(stall.length), spell(stall.at));
  }
  return {};
}

Remark reads_too_few(const Evidence& seen) {
  if (seen.protocol.own_tick) return {};
  const Scenario& scenario = seen.scenario;
  double to_server = 0;
  for (const Way& way : seen.ways) {
    if (way.seconds == 0) continue;
    const double per_second = static_cast<double>(way.met.delay.total) / way.seconds;
    if (way.direction == up) {
      to_server += per_second * way.group.count;
    } else if (auto told = tell_of_reads("A client", "client", way.group.computer, per_second);
               !told.empty()) {
      return told;
    }
  }
  return {tell_of_reads("The server", "server", scenario.server.computer,
                        to_server / std::min(scenario.server.instances, scenario.clients())),
          {"server.reads=each_tick"}};
}

Remark socket_overflow(const Evidence& seen) {
  const std::uint64_t count = seen.tally.counter("socket_overflows");
  if (count == 0) return {};
  return {
      fmt::format(
          R"({} of {} datagrams crossed the link and found a socket's buffer full. A larger "socket_buffer" )"
          "keeps them, but they wait until it is read.",
          count, seen.tally.wire.datagrams),
      seen.settings_for_larger_sockets()};
}

Remark policer_drops(const Evidence& seen) {
  const std::uint64_t count = seen.tally.counter("policed");
  if (count == 0 || count < seen.tally.wire.datagrams / 200) return {};
  const Way* worst = nullptr;
  const auto lost = [](const Way& way) { return ratio(way.met.dropped, way.met.datagrams()); };
  for (const Way& way : seen.ways) {
    if (policer_of(way) != nullptr && (worst == nullptr || lost(way) > lost(*worst))) worst = &way;
  }
  if (worst == nullptr) return {};
  return fmt::format(
      "A policer dropped {} of all datagrams, and {} lost {} of its own. It has no queue, so all "
      "that leaves beyond its "
      R"(burst of {} bytes, headers included, is lost. Send smaller pieces ("split"), and slower than its {:.0f} kbit/s ("pace").)",
      reports::percent(ratio(count, seen.tally.wire.datagrams)), worst->name,
      reports::percent(lost(*worst)), policer_of(*worst)->burst,
      ratio(policer_of(*worst)->bits_per_second, 1000));
}

Remark key_overridden(const Evidence& seen) {
  const std::vector<std::string>& keys = seen.scenario.overridden_keys;
  if (keys.empty()) return {};
  return fmt::format(
      "No client meets {}: each group's link has its own. Set clients.{} for every group, or "
      "clients.{}.{} for one.",
      reports::listed(keys), keys[0], seen.scenario.groups[0].name, keys[0]);
}

Remark event_ignored(const Evidence& seen) {
  const std::vector<std::string> late = begins_from(seen.scenario, seen.scenario.duration);
  if (late.empty()) return {};
  return fmt::format("The {} comes after the last message.", late[0]);
}

}  // namespace squall::sim::rules
