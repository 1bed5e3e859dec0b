#pragma once

#include "squall/sim/cli/commands.hpp"

namespace squall::sim {

/// Refuses, before any work is done, an output that cannot be written or would replace an input.
void check_outputs(const Arguments& arguments, const std::vector<std::filesystem::path>& inputs);
/// The scenario and the files that it names.
std::vector<std::filesystem::path> inputs_of(const Study& study, const std::string& name);

/// How a command makes its page of this study again.
reports::Recipe recipe_for(const std::string& command, const Study& study,
                           const std::string& flags = "");

/// Writes the files asked for. `json` stands in for the result's own JSON, if it is not empty.
void write_outputs(const Arguments& arguments, const reports::Result& result,
                   const std::string& json = "");
/// Keeps a copy of what it replaces, and says so.
void write_scenario(const std::filesystem::path& path, std::string_view text);
/// To standard output, unless that is carrying a file.
void say(const Arguments& arguments, const std::string& text);
/// To standard error.
void remark(const std::string& text);

/// Shows the result, writes its files, and gives its exit status.
ExitStatus conclude(const Arguments& arguments, const Study& study, const reports::Result& result);

/// A bar on standard error, if that is a terminal and the work turns out to be long.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(double share, const std::string& note = "");
  void clear();
  /// Null if there is no terminal.
  std::function<void(double)> callback();
  [[nodiscard]] Duration elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Duration next_ = 300ms;
  bool shown_ = false;
};

}  // namespace squall::sim
