#include "squall/sim/engine/trace/ladder.hpp"

#include <fmt/format.h>

#include <map>

#include "squall/sim/engine/trace/trace.hpp"

namespace squall::sim {
namespace {

constexpr std::int64_t before_all_numbers = INT64_MIN;

/// Some numbers of each sequence.
class NumberSets {
 public:
  void add(std::span<const NumberedData> data) {
    for (const NumberedData& each : data)
      sets_.try_emplace(each.sequence, before_all_numbers).first->second.add(each.begin, each.end);
  }
  [[nodiscard]] bool has(const NumberedData& data) const {
    const auto set = sets_.find(data.sequence);
    return set != sets_.end() && set->second.covers(data.begin, data.end);
  }

 private:
  std::map<NumberedData::Sequence, RangeSet> sets_;
};

void mark_as_dropped(reports::Rung& rung, const char* why) {
  rung.dropped = true;
  rung.arrives_ns = rung.sent_ns;
  rung.text += fmt::format(", dropped: {}", why);
}

}  // namespace

void Ladder::observe(const Happening& happening) {
  using Kind = Happening::Kind;
  if (happening.client != 0 || happening.time < 0ns) return;
  if (happening.kind == Kind::sent) add(happening);
  if (happening.kind == Kind::turned_away) drop_on_landing(happening);
  // What the last rungs bring is delivered after them.
  if (happening.kind == Kind::delivered && left_out_ < most_rungs) {
    std::vector<Time>& times = deliveries_[happening.direction];
    if (times.empty() || times.back() != happening.time) times.push_back(happening.time);
  }
}

void Ladder::add(const Happening& sent) {
  if (steps_.size() == most_rungs) {
    ++left_out_;
    return;
  }
  const Fate& fate = sent.fate;
  reports::Rung rung{.up = sent.direction == up,
                     .sent_ns = sent.time.count(),
                     .arrives_ns = fate.copies[0].arrives.count(),
                     .resent = sent.resend != Resend::no,
                     .text = fmt::format("#{} {}", fate.number, summary_of(sent, protocol_)),
                     .has_data = !sent.data.empty()};
  const auto is_damaged = [](const Copy& copy) { return copy.flipped_bit != Copy::intact; };
  if (fate.drop != Drop::no) {
    mark_as_dropped(rung, name_of(fate.drop));
  } else if (std::ranges::all_of(fate.arrivals(), is_damaged)) {
    if (protocol_.promises()[opposite(sent.direction)].detects_damage) {
      mark_as_dropped(rung, "damaged");
    } else {
      rung.text += ", damaged";
    }
  }
  steps_.push_back(
      {std::move(rung), fate.number, {sent.data.begin(), sent.data.end()}, fate.copy_count});
}

void Ladder::drop_on_landing(const Happening& landing) {
  for (Step& step : steps_) {
    if (step.number == landing.fate.number && step.rung.up == (landing.direction == up) &&
        !step.rung.dropped && --step.copies == 0)
      mark_as_dropped(step.rung, name_of(landing.fate.drop));
  }
}

void Ladder::find_needless_resends() {
  NumberSets sent;
  NumberSets through;
  for (Step& step : steps_) {
    const auto repeated =
        std::ranges::count_if(step.data, [&](const auto& each) { return sent.has(each); });
    const auto wasted =
        std::ranges::count_if(step.data, [&](const auto& each) { return through.has(each); });
    step.rung.resent = step.rung.resent || repeated > 0;
    step.rung.needless = repeated > 0 && wasted == repeated &&
                         (!step.rung.dropped || wasted == std::ssize(step.data));
    sent.add(step.data);
    if (step.rung.dropped) {
      std::erase_if(step.data, [&](const NumberedData& each) { return through.has(each); });
    } else {
      through.add(step.data);
      step.complete = Time(step.rung.arrives_ns);
    }
  }
}

void Ladder::follow_resends(std::size_t dropped) {
  constexpr std::size_t most_resends = 12;
  Step& lost = steps_[dropped];
  std::vector<NumberedData> missing = lost.data;
  NumberSets through;
  Time last_arrival{};
  for (std::size_t i = dropped + 1; i < steps_.size() && !missing.empty(); ++i) {
    Step& later = steps_[i];
    if (std::ranges::find_first_of(later.data, missing, &NumberedData::overlaps) ==
        later.data.end())
      continue;
    if (lost.rung.resends.size() == most_resends) return;
    lost.rung.resends.push_back(i);
    later.rung.repairs.push_back(dropped);
    if (later.rung.dropped) continue;
    through.add(later.data);
    last_arrival = std::max(last_arrival, Time(later.rung.arrives_ns));
    std::erase_if(missing, [&](const NumberedData& each) { return through.has(each); });
  }
  if (missing.empty()) lost.complete = last_arrival;
}

void Ladder::find_deliveries() {
  // For each sequence, when all up to a number had arrived.
  std::map<NumberedData::Sequence, std::map<std::int64_t, Time>> in_order;
  for (Step& step : steps_) {
    Time ready{};
    for (const NumberedData& each : step.data) {
      auto& known = in_order[each.sequence];
      if (known.empty() || known.rbegin()->first < each.end)
        known.emplace(each.end,
                      std::max(step.complete, known.empty() ? 0ns : known.rbegin()->second));
      ready = std::max(ready, known.lower_bound(each.end)->second);
    }
    const std::vector<Time>& times = deliveries_[step.rung.up ? up : down];
    const auto next = std::ranges::lower_bound(times, ready);
    if (!step.rung.resends.empty() && next != times.end()) step.rung.delivered_ns = next->count();
  }
}

std::vector<reports::Rung> Ladder::finish() {
  std::ranges::stable_sort(steps_, {}, [](const Step& step) { return step.rung.sent_ns; });
  find_needless_resends();
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (steps_[i].rung.dropped) follow_resends(i);
  }
  find_deliveries();
  std::vector<reports::Rung> rungs(steps_.size());
  std::ranges::transform(steps_, rungs.begin(), &Step::rung);
  return rungs;
}

}  // namespace squall::sim
