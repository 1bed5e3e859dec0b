// Fits a link to a probe log. Streaks of loss that chance does not explain, and probes that were
// released together, become `outages`; the rest gives `loss` and `delay`. A fit is judged only by
// pinging it through the simulator's own network. `fit_log` is the way in.
#pragma once

#include "squall/sim/fit/figures.hpp"
#include "squall/sim/fit/link_model.hpp"

namespace squall::sim {

/// How well the past of a log would have told its future.
struct Forecast {
  ProbeFigures fit_of_first_half;
  ProbeFigures second_half;
};

struct LogFit {
  std::string format;
  LogSource source;
  std::optional<Totals> totals;  ///< If that is all that the log has, `logged` is of stand-ins.
  std::uint64_t late_or_lost = 0;
  Duration interval{};
  bool records_loss = true;
  LinkModel model;
  ProbeFigures logged;
  ProbeFigures fitted;
  std::optional<Forecast> forecast;
  std::vector<std::string> misses;   ///< The figures that are outside their tolerances.
  std::vector<std::string> remarks;  ///< Whole sentences.
};

/// Throws `BadInput`, which does not name the file, and `Interrupted`.
LogFit fit_log(ProbeLog log);

}  // namespace squall::sim
