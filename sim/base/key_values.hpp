#pragma once

#include <concepts>
#include <string>
#include <vector>

#include "squall/reports/result/result.hpp"

namespace squall::sim {

/// A value of a key, as a declaration writes it.
struct Literal {
  // NOLINTBEGIN(*-explicit-*): they are written as plain lists.
  Literal(bool flag) : json(flag ? "true" : "false") {}
  Literal(std::integral auto number) : json(std::to_string(number)) {}
  /// A list or an object in JSON, or else text.
  Literal(const char* text)
      : json(*text == '[' || *text == '{' ? text : '"' + std::string(text) + '"') {}
  // NOLINTEND(*-explicit-*)

  std::string json;
};

/// What the searches try for one key. All values are JSON.
struct KeyValues {
  struct Choice {
    std::string value;
    std::vector<reports::Setting> along{};  ///< Other keys, without which it would do nothing.
  };

  /// Whether it is an item or a member of the other key.
  [[nodiscard]] bool is_part_of(const KeyValues& whole) const {
    return path.starts_with(whole.path + ".");
  }

  std::string path;
  std::vector<std::string> edges{};
  std::vector<Choice> worth_combining{};
  std::vector<Choice> worth_trying{};
  std::string remedy{};  ///< As `Value::remedy` takes it.
};

}  // namespace squall::sim
