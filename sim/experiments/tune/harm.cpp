#include "squall/sim/experiments/tune/harm.hpp"

#include <fmt/format.h>

#include <functional>

#include "squall/reports/result/flaws.hpp"

namespace squall::sim {
namespace {

using reports::Metric;
using reports::Part;
using reports::Series;

/// A bound on when messages arrive also speaks for whether they do, but not the other way round.
enum class Concern : std::uint8_t { delivery, timing };

bool speaks_for(const std::string& figure, Concern concern) {
  for (const char* timing : {"within.", "on_time.", "latency_ms.", "round_trip_ms.", "freezes.",
                             "staleness_ms.", "interpolation_buffer_ms."}) {
    if (figure.starts_with(timing)) return true;
  }
  return concern == Concern::delivery &&
         (figure == "delivered.share" || figure == "messages.delivered" ||
          figure == "messages.lost");
}

/// The figure alone, without its flow or group.
std::string figure_of(const std::string& path) {
  const auto metric = Metric::named(path);
  return metric ? metric->path.substr(metric->owner.size()) : "";
}

class Examination {
 public:
  Examination(const reports::Cell& cell, const reports::Cell& as_written,
              const std::optional<Metric>& tuned, const std::vector<reports::Deadline>& deadlines)
      : cell_(cell), as_written_(as_written), tuned_(tuned), deadlines_(deadlines) {}

  /// The largest fall of a share, or else the first rise of a latency.
  std::string run() {
    for (const Part& part : Part::within(cell_)) {
      if (part.is_whole()) continue;
      check_share(part, Concern::delivery, "delivered", Series::delivered);
      const bool has_own_deadline = part.kind == Part::Kind::flow
                                        ? cell_.flow_deadlines.contains(part.index)
                                        : !cell_.flow_deadlines.empty();
      if (has_own_deadline) check_share(part, Concern::timing, "on time", Series::on_time);
      for (std::size_t i = deadlines_.size(); !has_own_deadline && i-- > 0;) {
        check_share(part, Concern::timing, "within " + deadlines_[i].label,
                    [i](const Part& each) { return Series::within(each, i); });
      }
      check_latency(part, has_own_deadline ? Series::on_time(part)
                                           : Series::within(part, deadlines_.size() - 1));
    }
    return text_;
  }

 private:
  [[nodiscard]] Part before(const Part& part) const {
    return {&as_written_, part.kind, part.index};
  }

  /// Few runs prove little, so a large change counts without proof.
  static bool is_real(const reports::Gap& loss, double tolerated) {
    constexpr double large = 10;
    return loss.overall > large * tolerated ||
           (loss.overall > 0 && loss.margin && loss.exceeds(tolerated, 1));
  }

  /// Whether the user has said what this very part must do.
  [[nodiscard]] bool has_own_goal(const Part& part, Concern concern) const {
    if (part.is_whole()) return false;
    const auto owns = [&](const std::string& path) {
      const Part owner = Part::owning(cell_, path);
      return owner == part ||
             (part.kind == Part::Kind::group && owner.is_of_group() && owner.index == part.index);
    };
    if (tuned_ && owns(tuned_->path)) return true;
    return std::ranges::any_of(cell_.expectations, [&](const reports::Expectation& each) {
      return owns(each.metric) && speaks_for(figure_of(each.metric), concern);
    });
  }

  /// Whether there are bounds for all messages, and the part keeps them too.
  [[nodiscard]] bool meets_common_goal(const Part& part, Concern concern) const {
    bool has_any = false;
    for (const reports::Expectation& each : cell_.expectations) {
      const std::string figure = figure_of(each.metric);
      if (!Part::owning(cell_, each.metric).is_whole() || !speaks_for(figure, concern)) continue;
      std::optional<double> value;
      // A group has its freezes under the flow's name.
      for (const std::string& path : {part.path() + figure, part.path() + each.metric}) {
        if (!value) value = Metric{path}.of(cell_, deadlines_);
      }
      if (!value) continue;
      if (!each.admits(*value)) return false;
      has_any = true;
    }
    return has_any;
  }

  [[nodiscard]] bool is_allowed(const Part& part, Concern concern) const {
    return has_own_goal(part, concern) || meets_common_goal(part, concern);
  }

  /// For a group, the flows with goals of their own, whose messages are also its; and the reverse.
  [[nodiscard]] std::vector<Part> free_across(const Part& part, Concern concern) const {
    std::vector<Part> parts = Part::within(cell_);
    std::erase_if(parts, [&](const Part& each) {
      return each.kind == part.kind || !has_own_goal(each, concern);
    });
    return parts;
  }

  void check_share(const Part& part, Concern concern, const std::string& words,
                   const std::function<Series(const Part&)>& share_in) {
    const Metric share{"", Metric::Unit::share, true};
    const Series was = share_in(before(part));
    const Series is = share_in(part);
    if (!was.value || !is.value) return;
    reports::Gap fall = gap_between(was, is);
    for (const Part& free : free_across(part, concern)) {
      const double own =
          share_in(before(free)).value.value_or(0) - share_in(free).value.value_or(0);
      fall.overall -= std::max(own, 0.0) *
                      reports::ratio(free.traffic().messages.sent, part.traffic().messages.sent);
    }
    if (fall.overall <= largest_ || !is_real(fall, share.tolerance(1)) || is_allowed(part, concern))
      return;
    largest_ = fall.overall;
    text_ = fmt::format("takes {} from {} to {} {}", part.name(), share.text(was.value),
                        share.text(is.value), words);
  }

  /// Of the messages that miss the deadline, whose lateness no share sees.
  void check_latency(const Part& part, const Series& in_time) {
    if (!free_across(part, Concern::timing).empty()) return;
    const double delivered = Series::delivered(part).value.value_or(0);
    for (std::size_t which = 0; text_.empty() && which < reports::Sample::quantiles.size();
         ++which) {
      const Series was = Series::latency_ms(before(part), which);
      const Series is = Series::latency_ms(part, which);
      if (!was.value || !is.value ||
          in_time.value >= reports::Sample::quantiles.at(which) * delivered)
        continue;
      const Metric latency = Metric::latency("", which);
      if (is_real(gap_between(is, was), latency.tolerance(*was.value)) &&
          !is_allowed(part, Concern::timing)) {
        text_ = fmt::format("takes {} from {} to {} by {}", part.name(), latency.text(was.value),
                            latency.text(is.value), latency.path);
      }
    }
  }

  const reports::Cell& cell_;
  const reports::Cell& as_written_;
  const std::optional<Metric>& tuned_;
  const std::vector<reports::Deadline>& deadlines_;
  double largest_ = 0;
  std::string text_;
};

/// One that leaves much of its work undone has room for the rest that no sound one can match.
bool is_no_standard(const reports::Cell& as_written) {
  constexpr double much = 0.1;
  return std::ranges::any_of(flaws_of(as_written), [](const reports::Flaw& flaw) {
    return reports::ratio(flaw.count, flaw.of) >= much;
  });
}

}  // namespace

bool has_parts(const reports::Cell& cell) {
  return cell.flow_names.size() > 1 || cell.group_names.size() > 1;
}

std::string harm_in(const reports::Cell& cell, const reports::Cell& as_written,
                    const std::optional<Metric>& tuned,
                    const std::vector<reports::Deadline>& deadlines) {
  return is_no_standard(as_written) ? "" : Examination(cell, as_written, tuned, deadlines).run();
}

}  // namespace squall::sim
