#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <string>
#include <vector>

namespace squall::sim {

/// Where a plug-in was when it crashed. It holds no pointer, so a child can fill it in, in memory
/// that its parent then reads. Squall's frames and the system's are left out: they differ from one
/// machine to the next.
class Backtrace {
 public:
  /// From now on, a signal that kills this process fills it in first.
  void record_on_crash();
  /// Tells the one that is recording, if any, which file the loaded copies of a library are of.
  static void name_plugin(const std::string& path);

  /// Innermost first, each such as "tick (libmine.so+0x1234)".
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  struct Frame {
    std::uint32_t file;    ///< Its place in `files_`.
    std::uint64_t offset;  ///< From where that was loaded.
    auto operator<=>(const Frame&) const = default;
  };
  using Path = std::array<char, PATH_MAX>;

  static void on_signal(int signal);
  void add(std::uintptr_t address);
  [[nodiscard]] std::vector<Frame> telling_frames() const;

  std::array<Path, 4> files_{};  ///< The plug-in's own comes first.
  std::array<Frame, 128> frames_{};
  std::uint32_t file_count_ = 0;
  std::uint32_t frame_count_ = 0;
};

}  // namespace squall::sim
