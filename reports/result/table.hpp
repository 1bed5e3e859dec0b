#pragma once

#include <array>
#include <string>
#include <vector>

namespace squall::reports {

/// Plain text in rows. Each renderer escapes it in its own way.
struct Table {
  struct Column {
    std::string heading;
    bool numeric = false;
  };
  std::string title;
  std::vector<Column> columns{};
  std::vector<std::vector<std::string>> rows{};
  std::size_t naming_columns = 1;  ///< The first ones, which say whose row it is.
};

/// The words by which a table or a line says that something has failed, and which get a colour.
inline constexpr std::array<std::string_view, 4> failure_words{"FAILED", "BROKEN", "WORSE",
                                                               "NOT COMPARED"};
bool is_failure(std::string_view cell);

/// Aligned columns for a terminal, without the title.
std::string to_text(const Table& table);
/// In a terminal's columns.
std::size_t width_of(const std::string& text);
std::string to_markdown(const Table& table);
std::string to_html(const Table& table);

/// With control characters written out, so that they cannot steer a terminal.
std::string printable(std::string_view text);
std::string escape_markdown(std::string_view text);
/// As one word for a POSIX shell and for PowerShell.
std::string shell_word(std::string_view text);
/// For HTML and XML alike.
std::string escape_markup(std::string_view text);

}  // namespace squall::reports
