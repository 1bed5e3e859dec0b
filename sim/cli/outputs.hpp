#pragma once

#include "squall/sim/api/api.hpp"
#include "squall/sim/cli/commands.hpp"

namespace squall::sim {

/// Refuses, before any work is done, an output that cannot be written or would replace an input.
void check_outputs(const Arguments& arguments, const std::vector<std::filesystem::path>& inputs);
/// The scenario and the files that it names.
std::vector<std::filesystem::path> inputs_of(const Study& study, const std::string& name);

/// With an underscore for all but letters, digits and hyphens.
std::string safe_file_name(std::string name);
/// Keeps a copy of what it replaces, and says so.
void write_scenario(const std::filesystem::path& path, std::string_view text);
/// To standard output, unless that is carrying a file.
void say(const Arguments& arguments, const std::string& text);
/// To standard error.
void remark(const std::string& text);

/// Writes the files asked for, shows the answer, and gives its exit status.
ExitStatus conclude(const Arguments& arguments, const api::Answer& answer);

/// A bar on standard error, if that is a terminal and the work turns out to be long.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// It lasts as long as the bar. Signals stop the work anyway.
  api::Control control(unsigned jobs);

 private:
  void show(double share, const std::string& note);
  [[nodiscard]] Duration elapsed() const { return std::chrono::steady_clock::now() - start_; }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Duration next_ = 300ms;
  bool shown_ = false;
};

}  // namespace squall::sim
