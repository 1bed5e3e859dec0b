#include <fmt/format.h>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/findings/rules.hpp"
#include "squall/sim/transports/filters.hpp"

namespace squall::sim::rules {
namespace {

using reports::percent;
using reports::ratio;

constexpr std::size_t usual_piece = 1000;

reports::Remainder remainder_of(const Evidence& seen, std::size_t flow) {
  return seen.tally.flows[flow].remainder;
}

/// Nothing for a plug-in, whose promises a merge of shards cannot ask for.
std::optional<BothWays<Promises>> promises_of(const Evidence& seen) {
  return seen.protocol.foreign ? std::nullopt : std::optional(seen.protocol.promises());
}

std::string why_none_arrived(const Evidence& seen, std::size_t flow) {
  const reports::Messages& messages = seen.tally.flows[flow].messages;
  if (seen.tally.sessions().opened == 0) return "No session was opened.";
  if (remainder_of(seen, flow).turned_away >= messages.sent) return "The transport refused them.";
  if (seen.tally.wire.dropped_oversize > 0) return "Datagrams were too large for the path.";
  for (const Direction direction : {up, down}) {
    if (seen.met(direction).dropped > 0 && seen.met(direction).delay.total == 0)
      return fmt::format("The link lost every datagram {}.", direction == up ? "up" : "down");
  }
  if (messages.refused + messages.abandoned == messages.sent) return "Their sessions had ended.";
  if (seen.protocol.foreign)
    return "Check that the transport takes messages of that size, flushes them, and delivers them "
           "on their own channel.";
  return remainder_of(seen, flow).late > 0 ? "Some were still under way when the drain ended." : "";
}

/// The share of its messages that would lose a datagram, if each loss fell on another.
double lost_with_datagrams(const Evidence& seen, const Flow& flow, std::size_t mtu) {
  const std::size_t pieces = 1 + flow.max_size / std::min(mtu, usual_piece);
  const reports::Crossings& met = seen.met(flow.direction);
  const double harmed =
      ratio(met.dropped + seen.tally.wire.corrupted + seen.tally.counter("socket_overflows"),
            met.datagrams());
  return static_cast<double>(pieces) * harmed;
}

void advise_splitting(const Evidence& seen, std::size_t flow, std::size_t largest, Remark& remark) {
  remark.words += fmt::format(
      R"( Only messages of up to {} bytes can be unsequenced; a flow's "split" makes them so.)",
      largest);
  if (seen.scenario.flows[flow].history > 0) {
    remark.settings.clear();
  } else {
    remark.settings.push_back(
        seen.setting_of_flow(flow, fmt::format("split={}", std::min(usual_piece, largest))));
  }
}

}  // namespace

Remark no_delivery(const Evidence& seen) {
  std::vector<std::string> dead;
  std::string cause;
  for (std::size_t i = 0; i < seen.tally.flows.size(); ++i) {
    const reports::Messages& messages = seen.tally.flows[i].messages;
    if (messages.sent == 0 || messages.delivered > 0) continue;
    dead.push_back(
        fmt::format("{} of {}", count_of(messages.sent, "message"), seen.scenario.flows[i].name));
    if (dead.size() == 1) cause = why_none_arrived(seen, i);
  }
  if (dead.empty()) return {};
  return joined_sentences(fmt::format("Of {}, none arrived.", reports::listed(dead)), cause);
}

Remark mtu_black_hole(const Evidence& seen) {
  const reports::Wire& wire = seen.tally.wire;
  if (wire.dropped_oversize == 0) return {};
  std::size_t least = SIZE_MAX;
  for (const Group& group : seen.scenario.groups) {
    for (const Path& path : group.link) {
      for (const Conditions& state : path.states()) {
        if (!state.fragment_oversize) least = std::min(least, state.mtu);
      }
    }
  }
  const std::string evidence = fmt::format(
      "{} of {} datagrams were larger than the path's MTU of {} and vanished, while small ones "
      "passed.",
      wire.dropped_oversize, wire.datagrams, least);
  const std::size_t room = least - seen.protocol.envelope.headers;
  const std::size_t least_mtu = seen.protocol.guidance.advice[up].least_mtu;
  if (least_mtu == 0)
    return fmt::format("{} Keep each datagram's size to {} or less.", evidence, room);
  if (room < least_mtu + overhead_of(seen.protocol.filters))
    return evidence + " This transport's mtu cannot be set so low.";
  return seen.advise(evidence, {"",
                                fmt::format("Set the transport's mtu to {} or less.", room),
                                {{"mtu", std::to_string(room)}}});
}

Remark no_checksum(const Evidence& seen) {
  const std::uint64_t count = seen.tally.counter("damage_unchecked");
  if (count == 0) return {};
  return seen.advise(
      fmt::format("{} reached a transport that has no checksum, so it cannot keep its promises.",
                  count_of(count, "damaged datagram")),
      {"", R"(Turn one on: "checksum": "crc32c".)", {{"checksum", "crc32c", false}}});
}

Remark sessions_timing_out(const Evidence& seen) {
  const reports::Sessions sessions = seen.tally.sessions();
  if (sessions.survived == sessions.opened || seen.tally.worst.empty() ||
      seen.tally.worst[0].timeouts == 0)
    return {};
  std::string evidence = fmt::format("{} of {} timed out.", sessions.opened - sessions.survived,
                                     count_of(sessions.opened, "session"));
  const auto most = std::ranges::max_element(
      seen.tally.groups, {},
      [](const reports::Group& group) { return group.sessions.opened - group.sessions.survived; });
  const Group& group =
      seen.scenario.groups[static_cast<std::size_t>(most - seen.tally.groups.begin())];
  if (seen.scenario.groups.size() > 1) evidence += fmt::format(" Most were of {}.", group.name);
  for (const Way& way : seen.ways) {
    if (&way.group != &group || way.met.peak_loss_us < 1'000'000) continue;
    evidence += fmt::format(" The link {} lost everything for {:.1f} s or more at a stretch.",
                            way.name, ratio(way.met.peak_loss_us, 1'000'000));
    return seen.advise(evidence, seen.protocol.guidance.advice[up].timeouts);
  }
  if (is_congested(seen))
    return evidence + " A bottleneck is overloaded, and a longer timeout would only hide that.";
  return seen.advise(evidence, seen.protocol.guidance.advice[up].timeouts);
}

Remark messages_refused(const Evidence& seen) {
  const std::uint64_t refused = seen.tally.counter("refused_while_open");
  if (refused == 0 || seen.tally.sessions().opened == 0) return {};
  Remark remark(
      fmt::format("Open connections refused {}, which counts against every share and "
                  "disqualifies the transport.",
                  count_of(refused, "message")));
  std::string limits;
  for (std::size_t i = 0; i < seen.scenario.flows.size(); ++i) {
    if (remainder_of(seen, i).turned_away == 0) continue;
    const Flow& flow = seen.scenario.flows[i];
    const bool is_reply = seen.tally.flows[i].messages.refused == 0;
    const Advice& advice =
        seen.protocol.guidance.advice[is_reply ? opposite(flow.direction) : flow.direction];
    remark.words += fmt::format(
        " The {} of {} have up to {} bytes.", is_reply ? "replies" : "messages", flow.name,
        is_reply ? flow.reply : std::max<std::uint64_t>(flow.max_size, flow.largest_packed()));
    limits = advice.refusals;
    const std::size_t largest = flow.reliability == Reliability::unreliable
                                    ? advice.largest_bare_message.value_or(advice.largest_message)
                                    : advice.largest_message;
    if (!is_reply && flow.history == 0 && flow.largest_packed() > largest) {
      remark.settings.push_back(
          seen.setting_of_flow(i, fmt::format("split={}", std::min(usual_piece, largest))));
    }
  }
  remark.words = joined_sentences(remark.words, limits);
  if (!remark.settings.empty())
    remark.words +=
        R"( A flow's "split" sends them in pieces, which other messages then wait behind.)";
  return remark;
}

Remark sequencing_discards(const Evidence& seen) {
  const auto promises = promises_of(seen);
  if (!promises || seen.tally.sessions().survived < seen.tally.sessions().opened) return {};
  for (std::size_t i = 0; i < seen.scenario.flows.size(); ++i) {
    const Flow& flow = seen.scenario.flows[i];
    const Promises& sender = (*promises)[flow.direction];
    const reports::Crossings& met = seen.met(flow.direction);
    const Advice& advice = seen.protocol.guidance.advice[flow.direction];
    const bool is_large = flow.largest_packed() > advice.largest_unsequenced;
    const Promise& promise = sender.of(flow.reliability);
    if (promise.arrives || !(promise.in_order || is_large) || met.overtaking == 0) continue;
    const std::uint64_t sent = seen.tally.flows[i].messages.sent;
    const double lost = ratio(remainder_of(seen, i).lost, sent);
    const double unsent = ratio(seen.tally.counter("throttled"), sent);
    if (lost < unsent + 1.5 * lost_with_datagrams(seen, flow, sender.mtu) + 0.01) continue;
    Remark remark = seen.advise(
        fmt::format(
            "{} of {} never arrived, though the link lost {} of datagrams. It reordered {} "
            "of them, and this transport's {}unreliable messages are sequenced: one that "
            "comes after a newer one is discarded{}.",
            percent(lost), flow.name, percent(ratio(met.dropped, met.datagrams())),
            percent(ratio(met.overtaking, met.datagrams())), promise.in_order ? "" : "large ",
            is_large || flow.largest_packed() > sender.mtu ? ", as is one whose last fragment does"
                                                           : ""),
        advice.sequencing);
    if (is_large) advise_splitting(seen, i, advice.largest_unsequenced, remark);
    return remark;
  }
  return {};
}

Remark delivered_again(const Evidence& seen) {
  const std::uint64_t count = seen.tally.all.messages.duplicated;
  if (count == 0 || seen.tally.failed_runs.contains("once")) return {};
  return fmt::format(
      "The transport delivered {} again. It does not promise otherwise, so the game must tell "
      "them apart.",
      count_of(count, "message"));
}

Remark reliable_unpromised(const Evidence& seen) {
  const auto promises = promises_of(seen);
  for (std::size_t i = 0; promises && i < seen.scenario.flows.size(); ++i) {
    const Flow& flow = seen.scenario.flows[i];
    if (remainder_of(seen, i).missed == 0 ||
        (*promises)[flow.direction].of(flow.reliability).arrives)
      continue;
    return fmt::format("{} had to arrive, but this transport resends nothing. {}", flow.name,
                       flow.is_games ? "The game needs one that does."
                                     : R"(If it need not, give it "reliability": "unreliable".)");
  }
  return {};
}

Remark unreliable_as_reliable(const Evidence& seen) {
  const auto promises = promises_of(seen);
  std::vector<std::string> names;
  for (const Flow& flow : seen.scenario.flows) {
    if (promises && flow.reliability == Reliability::unreliable &&
        (*promises)[flow.direction].of(flow.reliability).arrives)
      names.push_back(flow.name);
  }
  if (names.empty()) return {};
  const std::string evidence = fmt::format(
      "{} {} unreliable, but carried as reliable: this transport resends all that is lost, and "
      "newer messages wait for it.",
      reports::listed(names, 4), names.size() == 1 ? "is" : "are");
  return joined_sentences(evidence, seen.protocol.guidance.advice[up].unreliable_remedy);
}

}  // namespace squall::sim::rules
