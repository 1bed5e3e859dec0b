#include "squall/sim/fit/logs/numbered_probes.hpp"

#include <fmt/format.h>

#include "squall/sim/base/units.hpp"
#include "squall/sim/fit/logs/log_text.hpp"

namespace squall::sim {
namespace {

constexpr std::int64_t icmp_numbers = 65536;
/// A step of more probes than this, either way, needs other evidence.
constexpr std::int64_t far_step = 1000;

class RunGatherer {
 public:
  RunGatherer(ProbeLog& log, std::optional<std::int64_t> first_number)
      : log_(log), first_number_(first_number) {}

  /// Takes the first of `rest`. The others help to tell what it means.
  void take(std::span<const LogEntry> rest) {
    const LogEntry& entry = rest.front();
    using enum LogEntry::Kind;
    if (entry.kind == probe) take_probe(entry, rest.subspan(1));
    if (entry.kind == summary) take_summary(entry.number, entry.received);
    if (entry.kind == duplicate) ++log_.duplicates;
    if (entry.kind == unsent) ++run_.unsent_since;
    // An error before anything else means that the tool gave up before it began.
    if (entry.kind == header || (entry.kind == unsent && !run_.has_header && size() == 0))
      end_run();
    if (entry.kind == header) run_.has_header = true;
  }

  void finish() {
    end_run();
    if (strays_ > 0) {
      log_.remarks.push_back(fmt::format("Left out: {} whose number is far from its neighbours'.",
                                         count_of(strays_, "line")));
    }
    if (unlisted_ > 0) {
      log_.remarks.push_back(fmt::format(
          "The summary counts {} that the log does not list, so lines are missing. Any that "
          "are missing from the middle of a run look like loss.",
          count_of(unlisted_, "answer")));
    }
  }

 private:
  struct Open {
    std::vector<Probe> probes;
    bool has_header = false;
    std::int64_t first_number = 0;  ///< Of `probes[0]`.
    std::int64_t last_number = 0;   ///< Of `probes.back()`, as the log writes it.
    std::int64_t answered = 0;
    std::int64_t last_answered = -1;
    std::int64_t unsent_since = 0;  ///< Since the last answer.
    std::int64_t first_stamped = -1;
    std::int64_t last_stamped = -1;
  };

  [[nodiscard]] std::int64_t size() const { return std::ssize(run_.probes); }
  [[nodiscard]] const Probe& at(std::int64_t place) const {
    return run_.probes[static_cast<std::size_t>(place)];
  }
  [[nodiscard]] bool is_answered(std::int64_t place) const {
    return place >= 0 && place < size() && !at(place).is_lost();
  }

  /// How far `number` lies after the highest so far. Only a short step is taken across a wrap.
  [[nodiscard]] std::int64_t step_to(std::int64_t number) const {
    const std::int64_t step = number - run_.last_number;
    const std::int64_t wrapped = static_cast<std::int16_t>(step);
    const bool can_wrap = std::min(number, run_.last_number) < icmp_numbers;
    return can_wrap && std::abs(wrapped) <= far_step ? wrapped : step;
  }

  /// How many probes the stamps leave room for, between the highest so far and this one.
  [[nodiscard]] std::optional<double> step_by_the_clock(const Probe& probe) const {
    if (probe.sent == unstamped || run_.last_stamped <= run_.first_stamped) return std::nullopt;
    const Time last = at(run_.last_stamped).sent;
    const Duration span = last - at(run_.first_stamped).sent;
    if (span <= 0s) return std::nullopt;
    return static_cast<double>((probe.sent - last).count()) / static_cast<double>(span.count()) *
               static_cast<double>(run_.last_stamped - run_.first_stamped) -
           static_cast<double>(size() - 1 - run_.last_stamped);
  }

  /// The step across a wrap, if that is a long outage and not a restart.
  [[nodiscard]] std::optional<std::int64_t> long_step_across_wrap(const LogEntry& entry) const {
    if (run_.last_number >= icmp_numbers) return std::nullopt;
    const std::int64_t step = entry.number + icmp_numbers - run_.last_number;
    const auto room = step_by_the_clock(entry.probe);
    const bool is_outage = room ? std::abs(*room / static_cast<double>(step) - 1) < 0.1
                                : step < icmp_numbers / 8 && entry.number > 16;
    return is_outage ? std::optional(step) : std::nullopt;
  }

  /// Whether the next lines, too, count up through probes that have their answers.
  [[nodiscard]] bool counts_again(std::int64_t step, std::span<const LogEntry> later) const {
    constexpr std::size_t lookahead = 8;
    // Duplicates, too, can come in twos and threes, but anywhere in a run.
    const int enough = size() - 1 + step < 16 ? 2 : 6;
    int repeats = is_answered(size() - 1 + step) ? 1 : 0;
    for (const LogEntry& next : later.first(std::min(lookahead, later.size()))) {
      if (next.kind == LogEntry::Kind::duplicate) continue;
      if (next.kind != LogEntry::Kind::probe) break;
      const std::int64_t next_step = step_to(next.number);
      if (next_step > 0 || next_step < step) break;
      if (next_step > step && !next.probe.is_lost() && is_answered(size() - 1 + next_step))
        ++repeats;
      step = next_step;
    }
    return repeats >= enough;
  }

  /// A number that is not new is a late reply, a duplicate, or the start of another run.
  [[nodiscard]] bool is_restart(const LogEntry& entry, std::int64_t step,
                                std::span<const LogEntry> later) const {
    const Probe& probe = entry.probe;
    const std::int64_t place = size() - 1 + step;
    if (place < 0 && (step < -far_step || run_.has_header)) return true;
    if (probe.sent != unstamped && run_.last_stamped >= std::max<std::int64_t>(place, 0)) {
      // A stamp in whole seconds still has the round trip in it.
      const Duration doubt =
          probe.sent % 1s == 0s && !probe.is_lost() ? 2s + probe.round_trip : 900ms;
      if (probe.sent > at(run_.last_stamped).sent + doubt) return true;
    }
    if (probe.is_lost()) return step < -far_step || counts_again(step, later);
    // A reply that so many others have overtaken must have been slow.
    if (step < -64 && probe.round_trip / 1ms < -step) return true;
    const bool is_slow_copy =
        is_answered(place) && (probe.round_trip - at(place).round_trip) / 100ms >= -step;
    return !is_slow_copy && counts_again(step, later);
  }

  [[nodiscard]] bool is_stray(std::int64_t step, std::span<const LogEntry> later) const {
    if (step <= far_step || later.empty() || later[0].kind != LogEntry::Kind::probe) return false;
    const std::int64_t next_step = step_to(later[0].number);
    return next_step > 0 && next_step < step / 2;
  }

  [[nodiscard]] bool is_too_far_for_loss(const Probe& probe, std::int64_t step) const {
    if (step <= far_step) return false;
    const auto room = step_by_the_clock(probe);
    return room ? *room < static_cast<double>(step) / 4 : step >= icmp_numbers;
  }

  void take_probe(const LogEntry& entry, std::span<const LogEntry> later) {
    std::int64_t step = step_to(entry.number);
    if (step < -far_step) step = long_step_across_wrap(entry).value_or(step);
    if (run_.probes.empty()) {
      start_run(entry);
    } else if (is_stray(step, later)) {
      ++strays_;
    } else if (step > 0 ? is_too_far_for_loss(entry.probe, step) : is_restart(entry, step, later)) {
      end_run();
      start_run(entry);
    } else {
      if (step > 0) run_.last_number = entry.number;
      const std::int64_t place = size() - 1 + step;
      grow_to(place + 1);
      if (place < 0) prepend(-place);
      record(std::max<std::int64_t>(place, 0), entry.probe);
    }
  }

  void start_run(const LogEntry& entry) {
    const std::int64_t missed = entry.number - first_number_.value_or(entry.number);
    const bool counts_missed = run_.has_header && missed > 0 && missed < icmp_numbers;
    grow_to(counts_missed ? missed + 1 : 1);
    run_.last_number = entry.number;
    run_.first_number = entry.number - (size() - 1);
    record(size() - 1, entry.probe);
  }

  void record(std::int64_t place, const Probe& probe) {
    if (is_answered(place)) {
      if (!probe.is_lost()) ++log_.duplicates;
      return;
    }
    Probe& known = run_.probes[static_cast<std::size_t>(place)];
    known = {known.sent, probe.round_trip, probe.was_refused};
    if (probe.sent != unstamped) {
      known.sent = probe.sent;
      if (run_.first_stamped < 0) run_.first_stamped = place;
      run_.last_stamped = std::max(run_.last_stamped, place);
    }
    if (probe.is_lost()) return;
    ++run_.answered;
    run_.unsent_since = 0;
    if (place < run_.last_answered) ++log_.out_of_order;
    run_.last_answered = std::max(run_.last_answered, place);
  }

  void take_summary(std::int64_t sent, std::int64_t received) {
    if (received > run_.answered) {
      unlisted_ += std::min(max_log_probes, static_cast<std::size_t>(received - run_.answered));
    } else {
      const std::int64_t missed = run_.first_number - first_number_.value_or(run_.first_number);
      if (!run_.probes.empty() && missed > 0 && missed + size() <= sent) prepend(missed);
      grow_to(sent);
      run_.unsent_since = 0;
    }
    end_run();
  }

  void grow_to(std::int64_t count) {
    if (count <= size()) return;
    require_room_for(in_ended_runs_ + static_cast<std::size_t>(count));
    run_.probes.resize(static_cast<std::size_t>(count), {unstamped});
  }

  void prepend(std::int64_t count) {
    grow_to(size() + count);
    std::ranges::rotate(run_.probes, run_.probes.end() - count);
    run_.first_number -= count;
    for (std::int64_t* place : {&run_.last_answered, &run_.first_stamped, &run_.last_stamped})
      if (*place >= 0) *place += count;
  }

  void end_run() {
    grow_to(run_.last_answered + 1 + run_.unsent_since);
    in_ended_runs_ += run_.probes.size();
    if (!run_.probes.empty()) log_.runs.push_back(std::move(run_.probes));
    run_ = {};
  }

  ProbeLog& log_;
  std::optional<std::int64_t> first_number_;
  Open run_;
  std::size_t in_ended_runs_ = 0;
  std::size_t strays_ = 0;
  std::size_t unlisted_ = 0;
};

/// As `ping -c 1 | grep time=` in a loop leaves them: each is a probe, and the lost left no line.
bool are_lone_replies(std::span<const LogEntry> entries) {
  return entries.size() > 2 && std::ranges::all_of(entries, [&](const LogEntry& entry) {
           return entry.kind == LogEntry::Kind::probe && entry.number == entries[0].number;
         });
}

}  // namespace

void gather_numbered_probes(ProbeLog& log, std::span<const LogEntry> entries,
                            std::optional<std::int64_t> first_number) {
  if (are_lone_replies(entries)) {
    std::vector<Probe>& run = log.runs.emplace_back();
    for (const LogEntry& entry : entries) run.push_back(entry.probe);
    log.records_loss = std::ranges::any_of(run, &Probe::is_lost);
    return;
  }
  RunGatherer gatherer(log, first_number);
  for (std::size_t i = 0; i < entries.size(); ++i) gatherer.take(entries.subspan(i));
  gatherer.finish();
}

}  // namespace squall::sim
