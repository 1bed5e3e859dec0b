#include "squall/sim/experiments/findings/analysis.hpp"
#include "squall/sim/experiments/findings/rules.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

struct Rule {
  /// Where one that explains the trouble fires, later ones that blame the transport are left out.
  enum Weight : std::uint8_t { plain, explains, blames };
  const char* id;
  rules::Remark (*judge)(const rules::Evidence&);
  Weight weight = plain;
};

constexpr std::array<Rule, 37> shared_rules{{
    {"key-overridden", rules::key_overridden},
    {"burst-counts-datagrams", rules::burst_counts_datagrams, Rule::explains},
    {"reads-too-few", rules::reads_too_few, Rule::explains},
    {"address-not-followed", rules::address_not_followed, Rule::explains},
    {"socket-overflow", rules::socket_overflow},
    {"policer-drops", rules::policer_drops, Rule::explains},
    {"input-delay-short", rules::input_delay_short},
    {"snapshots-stay-full", rules::snapshots_stay_full},
    {"no-delivery", rules::no_delivery},
    {"mtu-black-hole", rules::mtu_black_hole},
    {"no-checksum", rules::no_checksum},
    {"retransmission-storm", rules::retransmission_storm},
    {"sessions-timing-out", rules::sessions_timing_out, Rule::blames},
    {"long-outages", rules::long_outages, Rule::explains},
    {"long-stall", rules::long_stall, Rule::explains},
    {"bufferbloat", rules::bufferbloat, Rule::explains},
    {"datagrams-starve-streams", rules::datagrams_starve_streams, Rule::explains},
    {"behind-download", rules::behind_download},
    {"bottleneck-queue", rules::bottleneck_queue},
    {"lost-acks", rules::lost_acks, Rule::blames},
    {"send-queue-growing", rules::send_queue_growing, Rule::blames},
    {"window-limited", rules::window_limited, Rule::blames},
    {"slow-recovery", rules::slow_recovery, Rule::blames},
    {"spurious-retransmits", rules::spurious_retransmits, Rule::blames},
    {"tick-wait", rules::tick_wait},
    {"messages-refused", rules::messages_refused},
    {"sequencing-discards", rules::sequencing_discards},
    {"fragments-lost", rules::fragments_lost},
    {"channel-ignored", rules::channel_ignored},
    {"delivered-again", rules::delivered_again},
    {"reliable-unpromised", rules::reliable_unpromised},
    {"unreliable-as-reliable", rules::unreliable_as_reliable},
    {"spares-fill-queue", rules::spares_fill_queue},
    {"spares-recover-little", rules::spares_recover_little},
    {"fec-groups-short", rules::fec_groups_short},
    {"filter-needs-tunnel", rules::filter_needs_tunnel},
    {"event-ignored", rules::event_ignored},
}};

}  // namespace

std::vector<reports::Finding> diagnose(const CellPlan& plan, const reports::Cell& cell) {
  std::vector<reports::Finding> findings;
  const auto note = [&](const char* id, rules::Remark remark) {
    if (remark.words.empty()) return;
    findings.push_back({id, std::move(remark.words)});
    if (!remark.settings.empty()) findings.back().set = std::move(remark.settings);
  };
  const rules::Evidence seen(plan, cell.tally);
  // The other rules reason from flows and settings, which programs do not show.
  if (cell.tally.programs) {
    findings = rules::oddities_of(*cell.tally.programs);
    note("key-overridden", rules::key_overridden(seen));
    return findings;
  }
  bool is_explained = false;
  for (const auto& [id, judge, weight] : shared_rules) {
    if (is_explained && weight == Rule::blames) continue;
    rules::Remark remark = judge(seen);
    is_explained = is_explained || (weight == Rule::explains && !remark.words.empty());
    note(id, std::move(remark));
  }
  for (const FindingRule& rule : transport_type(plan.protocol().type).findings) {
    if (const std::string told = rule.judge(cell.tally); !told.empty())
      note(rule.id, seen.advise_if_room(told, rule.counsel));
  }
  findings.insert(findings.end(), plan.protocol().guidance.warnings.begin(),
                  plan.protocol().guidance.warnings.end());
  return findings;
}

void analyse(const CellPlan& plan, reports::Cell& cell) {
  cell.name_marked_flows();
  cell.findings = diagnose(plan, cell);
  judge_expectations(plan, cell);
}

std::vector<std::string> finding_ids() {
  std::vector<std::string> ids;
  const auto add = [&](const char* id) {
    if (std::ranges::count(ids, id) == 0) ids.emplace_back(id);
  };
  for (const TransportType& type : transport_types()) std::ranges::for_each(type.warning_ids, add);
  for (const Rule& rule : shared_rules) add(rule.id);
  std::ranges::for_each(oddity_ids, add);
  for (const TransportType& type : transport_types()) {
    for (const FindingRule& rule : type.findings) add(rule.id);
  }
  return ids;
}

std::span<const char* const> property_names() {
  static constexpr std::array names{"delivery", "once",   "order",       "integrity",
                                    "mtu",      "window", "quiescence",  "liveness",
                                    "crash",    "hang",   "determinism", "output"};
  return names;
}

}  // namespace squall::sim
