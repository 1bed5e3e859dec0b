#pragma once

#include <filesystem>

#include "squall/sim/os/linux/library_image.hpp"
#include "squall/sim/plugin/description.hpp"
#include "squall/sim/plugin/squall_plugin.h"

namespace squall::sim {

class PluginLibrary {
 public:
  /// Loads the library, for good; so call it in a child process. Throws `BadInput`.
  static const PluginLibrary& at(const std::filesystem::path& path);
  explicit PluginLibrary(const std::filesystem::path& path);

  /// One with global state is loaded afresh by each call.
  [[nodiscard]] const squall_plugin2* for_one_endpoint() const;
  [[nodiscard]] bool has_global_state() const;
  /// As JSON.
  [[nodiscard]] const char* description_text() const;
  [[nodiscard]] const Description& description() const { return description_; }

 private:
  const squall_plugin2* shared_;
  LibraryImage image_;
  Description description_;
};

}  // namespace squall::sim
