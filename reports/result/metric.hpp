#pragma once

#include "squall/reports/result/series.hpp"

namespace squall::reports {

/// A figure of a cell, by its path, that has a better and a worse end.
struct Metric {
  enum class Unit : std::uint8_t { share, milliseconds, number };
  /// Nothing if neither end of such a figure is better.
  static std::optional<Metric> named(const std::string& path);
  /// By its path under `game`.
  static Metric of_game(const std::string& figure);
  /// Of the flow or group that `owner` names. `which` is into `Sample::quantiles`.
  static Metric latency(const std::string& owner, std::size_t which = Sample::quantiles.size() - 1);

  /// Nothing if there was nothing to measure.
  [[nodiscard]] std::optional<double> of(const Cell& cell,
                                         const std::vector<Deadline>& deadlines) const;
  /// For the figure that the cell's runs are ranked by.
  [[nodiscard]] Series series(const Cell& cell, const std::vector<Deadline>& deadlines) const;
  /// Rises as the figure gets better. Having none is worst.
  [[nodiscard]] double merit(std::optional<double> value) const;
  /// Whether `a` is better than `b` by enough to be seen.
  [[nodiscard]] bool is_visibly_better(std::optional<double> a, std::optional<double> b) const;
  /// The same, and by more than the runs' noise if they show any.
  [[nodiscard]] bool is_clearly_better(const Series& a, const Series& b) const;
  /// The largest difference that does not matter, between values of about this size.
  [[nodiscard]] double tolerance(double size) const;
  /// Whether it is the share of messages that meet some deadline.
  [[nodiscard]] bool is_share_in_time() const;
  /// And whether so few do that it says nothing of how late the rest are.
  [[nodiscard]] bool is_hardly_met(std::optional<double> value) const;
  /// What this figure can improve at the cost of: a latency by what never arrives, and a count of
  /// freezes by their length.
  [[nodiscard]] std::optional<Metric> blind_spot() const;
  /// For a `blind_spot`: whether `a` is so much worse than `b` that it outweighs a gain.
  [[nodiscard]] bool is_much_worse(std::optional<double> a, std::optional<double> b) const;
  /// And whether it is so far worse that the other figure says little.
  [[nodiscard]] bool is_far_worse(std::optional<double> a, std::optional<double> b) const;
  /// For a table of figures.
  [[nodiscard]] std::string text(std::optional<double> value) const;

  // In plain words, such as "freezes/min", "number of freezes a minute", "38" and "players freeze
  // 38 times a minute".
  [[nodiscard]] std::string heading() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string in_words(std::optional<double> value) const;
  [[nodiscard]] std::string clause(std::optional<double> value) const;

  std::string path;
  Unit unit = Unit::number;
  bool more_is_better = false;
  std::string owner{};  ///< The start of `path` that names a flow or a group, with its dot.
};

}  // namespace squall::reports
