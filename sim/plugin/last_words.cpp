#include "squall/sim/plugin/last_words.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "squall/reports/result/last_words.hpp"
#include "squall/sim/base/document.hpp"
#include "squall/sim/base/units.hpp"

namespace squall::sim::process {
namespace {

/// Some runtimes name the cause before the stack and some after it, so both ends are kept.
void keep_both_ends(std::string& text, std::size_t each) {
  constexpr std::string_view gap = " ... ";
  if (text.size() > 2 * each + gap.size()) text.replace(each, text.size() - 2 * each, gap);
}

}  // namespace

std::string excerpt_of(std::string_view text) {
  std::string joined;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    if (const std::string_view line = trimmed(text.substr(0, end)); !line.empty())
      joined.append(joined.empty() ? "" : reports::last_words_break).append(line);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  keep_both_ends(joined, 600);
  return Json::parse(Json(joined).dump(-1, ' ', false, Json::error_handler_t::replace));
}

LastWords::LastWords(const std::filesystem::path& directory)
    : directory_((std::filesystem::weakly_canonical(directory) / "").string()) {}

void LastWords::trim() { keep_both_ends(fresh_, std::size_t{1} << 19U); }

void LastWords::pass_on() {
  constexpr std::size_t remembered = 300;
  if (fresh_.empty()) return;
  std::fwrite(fresh_.data(), 1, fresh_.size(), stderr);
  earlier_ += std::exchange(fresh_, {});
  earlier_.erase(0, earlier_.size() - std::min(earlier_.size(), remembered));
}

std::string LastWords::quoted() const {
  std::string text = fresh_.empty() ? earlier_ : fresh_;
  keep_both_ends(text, 8192);
  for (std::size_t at = 0;
       directory_.size() > 1 && (at = text.find(directory_, at)) != std::string::npos;)
    text.erase(at, directory_.size());
  const std::string excerpt = excerpt_of(text);
  return excerpt.empty() ? "" : std::string(reports::last_words_mark) + excerpt;
}

}  // namespace squall::sim::process
