#pragma once

#include "squall/reports/result/metric.hpp"

namespace squall::reports {

using Cells = std::vector<const Cell*>;

/// One figure of some cells, and what their runs tell of the differences in it.
class FigureComparison {
 public:
  /// The runs that would probably settle two cells, and which way.
  struct Forecast {
    std::optional<std::uint64_t> runs{};  ///< Nothing if it would take more than can be used.
    bool is_lead = false;                 ///< If not, they would prove as good as each other.
  };

  static FigureComparison within(const Cells& cells, const Result& result, std::size_t deadline);
  /// The figure that the result is ranked by.
  static FigureComparison ranked(const Cells& cells, const Result& result, const Metric& metric);
  /// A figure of which no single runs are kept.
  static FigureComparison pooled(const Cells& cells, const Result& result, const Metric& metric);
  /// Of the flow or group that `owner` names. `which` is into `Sample::quantiles`.
  static FigureComparison latency(const Cells& cells, const std::string& owner, std::size_t which);

  [[nodiscard]] const Metric& metric() const { return metric_; }
  /// Empty unless it is the share within one of the result's deadlines.
  [[nodiscard]] const std::string& deadline() const { return deadline_; }
  [[nodiscard]] std::optional<double> of(const Cell* cell) const { return series_.at(cell).value; }
  [[nodiscard]] std::string text(const Cell* cell) const { return metric_.text(of(cell)); }
  [[nodiscard]] bool is_hardly_met(const Cell* cell) const {
    return metric_.is_hardly_met(of(cell));
  }
  [[nodiscard]] Cells best_first(Cells cells) const;

  /// Whether `a` is better than `b` by enough to be seen, and by more than noise.
  [[nodiscard]] bool is_clear(const Cell* a, const Cell* b) const;
  /// Whether the whole 95% interval of their difference lies within the `tolerance`.
  [[nodiscard]] bool is_level(const Cell* a, const Cell* b) const;
  [[nodiscard]] double tolerance(const Cell* a, const Cell* b) const;
  [[nodiscard]] Forecast forecast(const Cell* a, const Cell* b) const;

 private:
  FigureComparison(Metric metric, const Cells& cells, const auto& series_of);
  /// Nothing if either has no value.
  [[nodiscard]] std::optional<Gap> gap(const Cell* a, const Cell* b) const;

  Metric metric_;
  std::string deadline_;
  std::map<const Cell*, Series> series_;
};

}  // namespace squall::reports
