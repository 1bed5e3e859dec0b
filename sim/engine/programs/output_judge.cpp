#include "squall/sim/engine/programs/output_judge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "squall/reports/result/last_words.hpp"
#include "squall/sim/base/document.hpp"
#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

std::string read_figures(std::string_view line, const std::map<std::string, LinePattern>& patterns,
                         std::map<std::string, reports::Readings>& readings) {
  std::string oddity;
  for (const auto& [name, pattern] : patterns) {
    const auto found = pattern.find(line);
    if (!found) continue;
    std::string text(trimmed(*found));
    // "([0-9.]+)" also takes the stop that ends a sentence.
    if (text.ends_with('.')) text.pop_back();
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (!text.empty() && *end == '\0' && std::abs(value) <= reports::Readings::largest) {
      readings[name].record(value);
    } else {
      oddity = fmt::format("printed {} for {}", quote(text), name);
    }
  }
  return oddity;
}

}  // namespace

OutputJudge::Verdict OutputJudge::read(std::string_view line, reports::ProgramTally& tally) {
  constexpr std::size_t lines_kept = 8;
  constexpr std::size_t longest_kept = 400;
  if (!trimmed(line).empty() && line.find("squall: ") == std::string_view::npos)
    last_lines_.emplace_back(trimmed(line).substr(0, longest_kept));
  if (last_lines_.size() > lines_kept) last_lines_.pop_front();
  for (std::size_t i = 0; i < is_met_.size(); ++i)
    is_met_[i] = is_met_[i] || end_->require[i].find(line);

  Verdict verdict{.oddity = read_figures(line, end_->figures, tally.figures)};
  if (std::string oddity = read_figures(line, end_->scores, tally.scores); !oddity.empty())
    verdict.oddity = std::move(oddity);
  const auto forbidding = std::ranges::find_if(
      end_->forbid, [&](const LinePattern& each) { return each.find(line).has_value(); });
  if (forbidding != end_->forbid.end())
    verdict.offence = "printed a line that " + quote(forbidding->text) + " forbids";
  return verdict;
}

std::string OutputJudge::unmet_requirement() const {
  for (std::size_t i = 0; i < is_met_.size(); ++i) {
    if (!is_met_[i]) return "never printed a line that matches " + quote(end_->require[i].text);
  }
  return "";
}

std::string OutputJudge::last_words() const {
  if (last_lines_.empty()) return "";
  std::string text = fmt::format("{}{}", reports::last_words_mark,
                                 fmt::join(last_lines_, reports::last_words_break));
  // A result holds none of the machine's paths.
  const std::string folder = (end_->start.directory / "").string();
  for (std::size_t at = 0; folder.size() > 1 && (at = text.find(folder, at)) != std::string::npos;)
    text.erase(at, folder.size());
  return text;
}

std::string plain_line(std::string_view printed) {
  std::string line;
  for (std::size_t at = 0; at < printed.size(); ++at) {
    if (printed.substr(at).starts_with("\x1b[")) {
      for (at += 2; at < printed.size() && printed[at] < '@';) ++at;
    } else {
      line += printed[at];
    }
  }
  while (line.ends_with('\r')) line.pop_back();
  return line;
}

}  // namespace squall::sim
