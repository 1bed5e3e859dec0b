#include "squall/sim/engine/judge/message_judge.hpp"

#include <fmt/format.h>

#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

/// How a verdict other than a sound delivery is named and counted.
struct Fault {
  const char* property;
  const char* deed;
  std::uint64_t reports::Messages::* count;
};

const Fault& fault_of(Verdict::Kind kind) {
  static constexpr std::array<Fault, 5> faults{
      {{"order", "was delivered out of order", &reports::Messages::out_of_order},
       {"once", "was delivered again", &reports::Messages::duplicated},
       {"integrity", "was delivered with wrong bytes", &reports::Messages::corrupted},
       {"integrity", "was delivered, but is like nothing that was sent",
        &reports::Messages::corrupted},
       {"integrity", "is from before a reset, but was delivered after it",
        &reports::Messages::corrupted}}};
  return faults.at(static_cast<std::size_t>(kind) - 1);
}

}  // namespace

MessageJudge::MessageJudge(Record& record)
    : record_(record),
      ledgers_(record.spec.clients,
               [&](std::uint32_t client) {
                 const std::uint32_t channels = record.spec.protocol.channels;
                 return BothWays<Ledgers>{Ledgers(client, up, record.promises[up], channels),
                                          Ledgers(client, down, record.promises[down], channels)};
               }),
      outcomes_(record) {}

std::uint32_t MessageJudge::channel_of(const Entry& entry) const {
  return record_.spec.protocol.channels > 0 ? record_.spec.scenario.flows[entry.flow].channel : 0;
}

Message MessageJudge::compose(const Offer& offer) {
  const Reliability reliability = record_.spec.scenario.flows[offer.entry.flow].reliability;
  const std::uint32_t channel = channel_of(offer.entry);
  return {ledgers_[offer.client][offer.direction].ledger(channel).compose(reliability, offer.entry,
                                                                          scratch_),
          reliability, channel, offer.client};
}

void MessageJudge::offered(const Offer& offer, SendResult result) {
  const auto& [entry, client, direction, has_waited, is_on_tick] = offer;
  Ring<Entry>& waiting = ledgers_[client][direction].waiting();
  if (has_waited) {
    if (result == SendResult::not_ready) return;
    assert(waiting.front().created == entry.created);
    waiting.pop_front();
    change_debt(client, entry, -1);
  } else {
    outcomes_.created(client, entry);
  }
  if (result == SendResult::accepted) {
    accept(offer);
  } else if (result == SendResult::refused) {
    refuse(client, direction, entry);
  } else {
    waiting.push_back(entry);
    change_debt(client, entry, 1);
  }
}

void MessageJudge::accept(const Offer& offer) {
  const auto& [entry, client, direction, has_waited, is_on_tick] = offer;
  const Entry& recorded = ledgers_[client][direction]
                              .ledger(channel_of(entry))
                              .record(record_.spec.scenario.flows[entry.flow].reliability, entry);
  if (record_.is_watched()) tell(Happening::Kind::created, client, direction, recorded);
  Standing& standing = record_.standings[client];
  if (recorded.awaited) {
    change_debt(client, recorded, 1);
  } else {
    standing.liveness.accepted_unpromised(direction, record_.now());
  }
  if (record_.settling) record_.settling->expect(entry.size);
  if (standing.session.is_over()) excuse(client, direction);
}

void MessageJudge::refuse(std::uint32_t client, Direction direction, const Entry& entry) {
  if (record_.is_watched()) tell(Happening::Kind::refused, client, direction, entry);
  if (record_.settling) {
    write_off(client, entry);
  } else {
    outcomes_.ended(
        client, entry,
        record_.standings[client].session.is_over() ? Ending::refused : Ending::turned_away);
  }
}

std::span<const Entry> MessageJudge::delivered(std::uint32_t client, Direction direction,
                                               std::uint32_t channel, Bytes bytes, Time sent) {
  outcomes_.arrived().clear();
  if (!record_.spec.clients.has(client) || !ledgers_[client][direction].has_channel(channel)) {
    record_.violate(
        "integrity", record_.first_damaged(),
        fmt::format("{} bytes were delivered for client {} on channel {}, which does not exist",
                    bytes.size(), client, channel));
    return {};
  }
  record_.meter.hash(record_.now(), client, direction, true, bytes);
  Ledger& ledger = ledgers_[client][direction].ledger(channel);
  do {
    const Verdict verdict = ledger.judge(bytes, sent);
    if (verdict.kind != Verdict::Kind::nothing_yet) take_verdict(client, direction, verdict);
  } while (!bytes.empty());
  if (!ledger.given_up().empty()) write_off_given_up(client, ledger);
  return outcomes_.arrived();
}

void MessageJudge::take_verdict(std::uint32_t client, Direction direction, const Verdict& verdict) {
  const Entry& entry = verdict.entry;
  if (entry.awaited) change_debt(client, entry, -1);
  if (verdict.kind != Verdict::Kind::delivered) {
    report_fault(client, direction, verdict);
    if (verdict.kind == Verdict::Kind::damaged && !verdict.was_excused) write_off(client, entry);
    if (verdict.kind != Verdict::Kind::out_of_order) return;
  }
  if (record_.is_watched()) tell(Happening::Kind::delivered, client, direction, entry);
  record_.standings[client].liveness.delivered(direction, entry.awaited);
  if (record_.settling) {
    record_.settling->progress(record_.now());
    record_.settling->delivered(entry.size);
  }
  if (verdict.was_excused) {
    outcomes_.delivered_after_all(client, entry);
  } else {
    outcomes_.ended(client, entry, record_.settling ? Ending::late : Ending::delivered);
  }
}

void MessageJudge::report_fault(std::uint32_t client, Direction direction, const Verdict& verdict) {
  const Fault& fault = fault_of(verdict.kind);
  Entry entry = verdict.entry;
  if (entry.flow >= record_.spec.scenario.flows.size()) entry.flow = 0;
  record_.meter.count_fault(client, entry.flow, fault.count);
  if (!verdict.breaks_promise || record_.is_broken(fault.property)) return;
  const std::string subject =
      verdict.kind == Verdict::Kind::invented
          ? fmt::format("a message of {} bytes {}", entry.size, name_way(client, direction))
          : name_message(client, direction, entry);
  const bool may_have_strayed = verdict.kind == Verdict::Kind::invented &&
                                record_.spec.protocol.foreign && record_.spec.protocol.channels > 1;
  record_.violate(
      fault.property, client,
      subject + " " + fault.deed +
          (may_have_strayed ? " on that channel; deliver each on the channel that it was sent on"
                            : hint_at_promise(entry)));
}

/// The user's own protocol promises everything for every class, unless it says otherwise.
const char* MessageJudge::hint_at_promise(const Entry& entry) const {
  const bool may_be_unmeant =
      record_.spec.protocol.foreign &&
      record_.spec.scenario.flows[entry.flow].reliability == Reliability::unreliable &&
      record_.promises[up].of(Reliability::unreliable).arrives;
  return may_be_unmeant ? "; its promises hold unreliable messages to that too" : "";
}

void MessageJudge::criticals_arrived(std::uint32_t client, Direction direction,
                                     std::uint32_t channel) {
  if (const Entry* missing = ledgers_[client][direction].ledger(channel).missing_critical()) {
    record_.violate("delivery", client,
                    "criticals are said to have arrived, but " +
                        name_message(client, direction, *missing) + " has not");
  }
}

void MessageJudge::excuse(std::uint32_t client, Direction direction) {
  std::vector<Entry> excused;
  ledgers_[client][direction].for_each_ledger([&](Ledger& ledger) { ledger.excuse(excused); });
  abandon(client, excused);
}

void MessageJudge::reset(std::uint32_t client, std::uint32_t channel) {
  std::vector<Entry> excused;
  for (Ledgers& books : ledgers_[client]) {
    books.ledger(channel).reset(excused);
    write_off_given_up(client, books.ledger(channel));
  }
  abandon(client, excused);
}

void MessageJudge::refuse_waiting(std::uint32_t client) {
  for (const Direction direction : {up, down}) {
    for (Ring<Entry>& waiting = ledgers_[client][direction].waiting(); !waiting.empty();
         waiting.pop_front()) {
      change_debt(client, waiting.front(), -1);
      refuse(client, direction, waiting.front());
    }
  }
}

void MessageJudge::abandon(std::uint32_t client, const std::vector<Entry>& excused) {
  for (const Entry& entry : excused) {
    change_debt(client, entry, -1);
    record_.settling ? write_off(client, entry) : outcomes_.ended(client, entry, Ending::abandoned);
  }
}

void MessageJudge::write_off(std::uint32_t client, const Entry& entry) {
  outcomes_.ended(client, entry,
                  record_.standings[client].asked_to_end ? Ending::lost_on_request : Ending::lost);
}

void MessageJudge::write_off_given_up(std::uint32_t client, Ledger& ledger) {
  for (const Entry& entry : ledger.given_up()) write_off(client, entry);
  ledger.given_up().clear();
}

void MessageJudge::change_debt(std::uint32_t client, const Entry& entry, int by) {
  constexpr std::uint64_t bookkeeping = 64;
  owed_bytes_ += static_cast<std::uint64_t>(by) * (entry.size + bookkeeping);
  peak_owed_bytes_ = std::max(peak_owed_bytes_, owed_bytes_);
  record_.meter.change_backlog(client, by);
}

Time MessageJudge::oldest_owed(std::uint32_t client) {
  Time oldest = never;
  for (Ledgers& books : ledgers_[client]) {
    books.for_each_outstanding([&](const Entry& entry, bool waits) {
      if (waits || entry.awaited) oldest = std::min(oldest, entry.created);
    });
  }
  return oldest;
}

std::uint64_t MessageJudge::outstanding_bytes() {
  std::uint64_t bytes = 0;
  for (BothWays<Ledgers>& both : ledgers_) {
    for (Ledgers& books : both)
      books.for_each_outstanding(
          [&](const Entry& entry, bool waits) { bytes += waits ? 0 : entry.size; });
  }
  return bytes;
}

void MessageJudge::close(std::uint32_t client, Direction direction) {
  if (record_.meter.backlog(client) > 0 && !record_.is_broken("delivery"))
    report_missing(client, direction);
  ledgers_[client][direction].for_each_outstanding([&](const Entry& entry, bool waits) {
    const bool may_yet_come = !record_.link_is_seen && (waits || entry.awaited);
    may_yet_come ? outcomes_.ended(client, entry, Ending::late) : write_off(client, entry);
  });
  outcomes_.close(client, direction);
}

void MessageJudge::report_missing(std::uint32_t client, Direction direction) {
  Ledgers& books = ledgers_[client][direction];
  const Entry* missing = nullptr;
  bool is_stalled = true;
  books.for_each_ledger([&](const Ledger& ledger) {
    if (missing != nullptr) return;
    missing = ledger.first_missing();
    is_stalled = missing == nullptr || !ledger.has_passed(*missing);
  });
  const bool was_taken = missing != nullptr;
  if (!was_taken && books.waiting().empty()) return;
  const Entry& entry = was_taken ? *missing : books.waiting().front();
  const std::string name =
      was_taken ? name_message(client, direction, entry)
                : fmt::format("the message of {} from {} ({})",
                              record_.spec.scenario.flows[entry.flow].name,
                              in_milliseconds(entry.created), name_way(client, direction));
  if (!record_.link_is_seen) {
    record_.violate("delivery", client, name + " had not come back when the drain ended");
    return;
  }
  record_.violate(
      "delivery", client,
      fmt::format("{} never arrived, though the link was perfect from {} on; {} missing in all{}",
                  name, in_milliseconds(record_.spec.drain_ends()), record_.meter.backlog(),
                  was_taken ? hint_at_promise(entry)
                            : "; the transport was not ready for it, and never then notified that "
                              "it had opened"));
  if (is_stalled && record_.settling && record_.settling->has_heartbeats())
    record_.violate("liveness", client,
                    "the connection stayed open on a perfect link, but stalled at " + name);
}

std::string MessageJudge::name_message(std::uint32_t client, Direction direction,
                                       const Entry& entry) const {
  return fmt::format("{} {} of {} ({} bytes, {})", entry.is_reply ? "reply" : "message",
                     entry.number, record_.spec.scenario.flows[entry.flow].name, entry.size,
                     name_way(client, direction));
}

void MessageJudge::tell(Happening::Kind kind, std::uint32_t client, Direction direction,
                        const Entry& entry) const {
  record_.tell(
      {.kind = kind,
       .time = record_.now(),
       .client = client,
       .direction = direction,
       .flow = entry.flow,
       .size = entry.size,
       .number = kind == Happening::Kind::refused ? std::nullopt : std::optional(entry.number),
       .created = entry.created,
       .is_reply = entry.is_reply});
}

}  // namespace squall::sim
