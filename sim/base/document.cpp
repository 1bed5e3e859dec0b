#include "squall/sim/base/document.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

/// Checks what the parser lets pass, before anything is built.
class Inspector final : public Json::json_sax_t {
 public:
  explicit Inspector(std::string_view text) : text_(text) {}

  bool null() override { return value(); }
  bool boolean(bool /*value*/) override { return value(); }
  bool number_integer(number_integer_t /*value*/) override { return value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return value(); }
  bool string(string_t& /*value*/) override { return value(); }
  bool binary(binary_t& /*value*/) override { return value(); }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(string_t& name) override {
    Level& level = levels_.back();
    level.key = name;
    if (!level.keys.insert(name).second) fail("this key is given twice");
    if (level.keys.size() > max_object_keys)
      fail(fmt::format("an object may have at most {} keys", max_object_keys));
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash == std::string_view::npos ? cause.find(' ') + 1 : dash + 3);
    cause = cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 120));
    std::string_view before = text_.substr(0, position - 1);
    if (follows_comma(cause)) {
      before = up_to_trailing_comma(before);
      cause = "a trailing comma is not allowed; remove it";
    }
    throw BadInput(fmt::format("line {}, column {}: not valid JSON in UTF-8: {}",
                               std::ranges::count(before, '\n') + 1,
                               before.size() - (before.rfind('\n') + 1) + 1, cause));
  }

 private:
  struct Level {
    std::set<std::string> keys;
    std::string key;
    std::size_t items = 0;
  };
  [[nodiscard]] bool follows_comma(std::string_view cause) const {
    const bool in_list = !levels_.empty() && levels_.back().keys.empty();
    return cause.starts_with(in_list ? "unexpected ']'; expected '['"
                                     : "unexpected '}'; expected string literal");
  }
  /// Comments may have commas too. The real one is where the document could have been closed.
  [[nodiscard]] std::string_view up_to_trailing_comma(std::string_view before) const {
    constexpr int most_tries = 16;
    std::string closers;
    for (const Level& level : levels_) closers.insert(0, level.keys.empty() ? "]" : "}");
    std::string_view start = before;
    for (int i = 0; i < most_tries; ++i) {
      start = start.substr(0, start.rfind(','));
      if (Json::accept(std::string(start) + closers, true)) return start;
    }
    return before;
  }
  bool value() {
    if (!levels_.empty()) ++levels_.back().items;
    return true;
  }
  bool enter() {
    value();
    if (levels_.size() == max_nesting)
      fail(fmt::format("nested deeper than the limit of {}", max_nesting));
    levels_.emplace_back();
    return true;
  }
  bool leave() {
    levels_.pop_back();
    return true;
  }
  [[noreturn]] void fail(const std::string& cause) const {
    std::string path;
    for (const Level& level : levels_)
      path = join_path(path, level.keys.empty() ? std::to_string(level.items - 1) : level.key);
    throw BadInput(path + ": " + cause);
  }

  std::string_view text_;
  std::vector<Level> levels_;
};

std::string shortened(std::string text) {
  constexpr std::size_t longest = 60;
  if (text.size() <= longest) return text;
  std::size_t end = longest;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return text.substr(0, end) + "...";
}

}  // namespace

Json parse_document(std::string_view text) {
  // The parser would take a NUL for the end of the text, and ignore what follows.
  if (text.find('\0') != std::string_view::npos)
    throw BadInput("is not UTF-8 text: it has a NUL byte, as UTF-16 does; save it as UTF-8");
  Inspector inspector(text);
  Json::sax_parse(text, &inspector, Json::input_format_t::json, true, true);
  return Json::parse(text, nullptr, true, true);
}

std::size_t where_case_is_kept(const std::string& path) {
  std::size_t first = std::string::npos;
  for (const std::string_view owner : {"options.", "client.env.", "server.env.", "client.figures.",
                                       "server.figures.", "client.scores.", "server.scores."}) {
    if (const std::size_t at = (path + ".").find(owner); at != std::string::npos)
      first = std::min(first, at + owner.size() - 1);
  }
  return first;
}

void fold_keys(Json& value, const std::string& path) {
  if (value.is_array()) {
    for (std::size_t i = 0; i < value.size(); ++i) {
      if (value[i].is_structured()) fold_keys(value[i], join_path(path, std::to_string(i)));
    }
  }
  if (!value.is_object()) return;
  Json renamed = Json::object();
  for (const auto& [key, item] : value.items()) {
    std::string name = lowercase(key);
    if (const std::size_t own = where_case_is_kept(name); own < name.size())
      name.replace(own, name.size(), key, own);
    if (renamed.contains(name)) throw BadInput(join_path(path, name) + ": this key is given twice");
    const std::string last_steps = fmt::format("{}.{}", path.substr(path.rfind('.') + 1), name);
    if (where_case_is_kept(last_steps) != last_steps.size()) fold_keys(item, join_path(path, name));
    renamed[name] = std::move(item);
  }
  value = std::move(renamed);
}

std::string quote(const Json& value) {
  return shortened(value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string join_path(const std::string& parent, std::string_view key) {
  return parent + (parent.empty() ? "" : ".") + shortened(std::string(key));
}

}  // namespace squall::sim
