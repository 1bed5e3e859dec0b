#pragma once

#include <link.h>

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "squall/sim/base/files.hpp"

namespace squall::sim {

/// The bytes of a shared library, to be edited and loaded as a library of its own. The file stays
/// as it is. Every failure throws `BadInput`.
class LibraryImage {
 public:
  using Symbol = ElfW(Sym);
  /// The loader takes each copy for a file in this.
  static constexpr std::string_view copies_folder = "/proc/self/fd/";

  explicit LibraryImage(const std::filesystem::path& path);

  /// What it exports and imports. Empty if its section headers were stripped.
  [[nodiscard]] std::span<Symbol> symbols() const { return symbols_; }
  [[nodiscard]] const char* name_of(const Symbol& symbol) const { return text_at(symbol.st_name); }
  [[nodiscard]] std::vector<std::string> linked_libraries() const;
  /// The name of the function whose code is at that offset, once loaded. Empty if it was stripped.
  [[nodiscard]] std::string function_at(std::uint64_t offset) const;

  /// Loads a fresh copy, for good, which no other library can bind to. Returns its handle.
  [[nodiscard]] void* load() const;

 private:
  template <class T>
  [[nodiscard]] std::span<T> table_at(std::size_t offset, std::size_t bytes) const;
  [[nodiscard]] std::span<ElfW(Shdr)> sections() const;
  [[nodiscard]] const char* text_at(std::size_t offset) const;

  std::size_t size_ = 0;
  std::shared_ptr<char> bytes_;
  std::span<Symbol> symbols_;
  std::span<ElfW(Dyn)> dynamic_;
  std::span<char> texts_;
};

/// Loads a library without offering its symbols to others. Throws `BadInput`.
void* open_library(const std::string& name);
std::filesystem::path file_of_library(void* handle);

}  // namespace squall::sim
