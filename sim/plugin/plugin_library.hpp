#pragma once

#include <filesystem>
#include <variant>

#include "squall/sim/os/library_image.hpp"
#include "squall/sim/plugin/description.hpp"
#include "squall/sim/plugin/squall_plugin.h"

namespace squall::sim {

class PluginLibrary {
 public:
  using Entry = std::variant<const squall_plugin*, const squall_plugin2*>;

  /// Loads the library, for good; so call it in a child process. Throws `BadInput`.
  static const PluginLibrary& at(const std::filesystem::path& path);
  explicit PluginLibrary(const std::filesystem::path& path);

  /// One with global state is loaded afresh by each call.
  [[nodiscard]] Entry for_one_endpoint() const;
  [[nodiscard]] bool has_global_state() const;
  /// As JSON. One of the first interface offers nothing, and judges its own options.
  [[nodiscard]] const char* description_text() const;
  [[nodiscard]] const Description& description() const { return description_; }

 private:
  Entry shared_;
  LibraryImage image_;
  Description description_;
};

}  // namespace squall::sim
