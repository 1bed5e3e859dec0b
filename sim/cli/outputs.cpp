#include "squall/sim/cli/outputs.hpp"

#include <fmt/format.h>

#include <iostream>

#include "squall/reports/render/render.hpp"
#include "squall/reports/result/table.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/os/this_process.hpp"

namespace squall::sim {
namespace {

std::string extension_of(const std::filesystem::path& path) {
  return lowercase(path.extension().string());
}

std::vector<std::string> outputs_of(const Arguments& arguments) {
  std::vector<std::string> outputs = arguments.reports;
  for (const auto& output :
       {arguments.json, arguments.junit, arguments.trace, arguments.pcap, arguments.fitted}) {
    if (output) outputs.push_back(*output);
  }
  return outputs;
}

std::string coloured(std::string text) {
  const auto is_set = [](const char* name, std::string_view to = "") {
    const char* const value = std::getenv(name);
    return value != nullptr && *value != '\0' && (to.empty() || value == to);
  };
  if (is_set("NO_COLOR") || is_set("TERM", "dumb") || !is_terminal(Output::standard)) return text;
  for (const std::string_view word : reports::failure_words) {
    const std::string in_red = fmt::format("\x1b[1;31m{}\x1b[0m", word);
    for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; at += in_red.size())
      text.replace(at, word.size(), in_red);
  }
  return text;
}

/// A partial result must not take the place of a whole one.
void write_result_file(std::filesystem::path path, const reports::Result& result,
                       const std::string& content) {
  if (result.partial && std::filesystem::is_regular_file(path)) {
    remark(fmt::format("{} is left as it was", path.string()));
    path.replace_extension(".partial" + path.extension().string());
  }
  write_file(path, content);
  if (result.partial && path != "-")
    remark(fmt::format("the finished cells are in {}", path.string()));
}

}  // namespace

void check_outputs(const Arguments& arguments, const std::vector<std::filesystem::path>& inputs) {
  for (const std::string& report : arguments.reports) {
    const std::string extension = extension_of(report);
    if (extension != ".html" && extension != ".md" && extension != ".csv")
      throw BadInput(fmt::format("--report {}: must end in .html, .md or .csv", report));
  }
  std::error_code ignored;
  std::vector<std::filesystem::path> taken;
  for (const std::string& output : outputs_of(arguments)) {
    const OutputFile trial(output);
    if (output != "-" && std::filesystem::is_other(output, ignored)) continue;
    const auto is_same = [&](const std::filesystem::path& input) {
      return std::filesystem::equivalent(input, output, ignored);
    };
    if (std::ranges::any_of(inputs, is_same))
      throw BadInput(output + ": is also an input, which writing it would destroy");
    const auto place =
        std::filesystem::weakly_canonical(std::filesystem::absolute(output), ignored);
    if (std::ranges::count(taken, place) > 0) throw BadInput(output + ": is given for two outputs");
    taken.push_back(place);
  }
}

std::vector<std::filesystem::path> inputs_of(const Study& study, const std::string& name) {
  std::vector<std::filesystem::path> inputs{find_scenario(name)};
  for (const auto& [path, trace] : study.reading.traces) inputs.push_back(path);
  for (const Protocol& protocol : study.first().protocols)
    std::ranges::copy(protocol.foreign.present_files(), std::back_inserter(inputs));
  return inputs;
}

ExitStatus conclude(const Arguments& arguments, const api::Answer& answer) {
  const auto& [result, text, details, json, failed] = answer;
  if (arguments.json)
    write_result_file(*arguments.json, result, json.empty() ? reports::to_json(result) : json);
  if (arguments.junit) write_result_file(*arguments.junit, result, reports::to_junit(result));
  for (const std::string& report : arguments.reports) {
    if (extension_of(report) == ".html")
      write_result_file(report, result, reports::to_html(result));
    if (extension_of(report) == ".md")
      write_result_file(report, result, reports::to_markdown(result));
    if (extension_of(report) == ".csv") write_result_file(report, result, reports::to_csv(result));
  }
  say(arguments, coloured(arguments.details && !details.empty() ? details : text));
  if (interrupted()) return was_interrupted;
  return failed ? something_failed : all_held;
}

std::string safe_file_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char each) { return std::isalnum(each) == 0 && each != '-'; }, '_');
  return name;
}

void write_scenario(const std::filesystem::path& path, std::string_view text) {
  if (const auto kept = write_file_keeping_old(path, text))
    remark(fmt::format("what was in {} is kept as {}", path.string(), kept->string()));
}

void say(const Arguments& arguments, const std::string& text) {
  if (std::ranges::count(outputs_of(arguments), "-") == 0) write_file("-", text);
}

void remark(const std::string& text) { std::cerr << "squall: " + reports::printable(text) + "\n"; }

void ProgressBar::show(double share, const std::string& note) {
  constexpr std::size_t width = 30;
  if (elapsed() < next_) return;
  next_ = elapsed() + 100ms;
  shown_ = true;
  share = std::clamp(share, 0.0, 1.0);
  const double seconds_left =
      std::chrono::duration<double>(elapsed()).count() * (1 - share) / std::max(share, 1e-4);
  std::cerr << fmt::format(
      "\r[{:<{}}] {:3.0f}%  {}\x1b[K", std::string(static_cast<std::size_t>(share * width), '#'),
      width, 100 * share, note.empty() ? fmt::format("about {:.0f} s left", seconds_left) : note);
}

ProgressBar::~ProgressBar() {
  if (shown_) std::cerr << "\r\x1b[K";
}

api::Control ProgressBar::control(unsigned jobs) {
  if (!is_terminal(Output::errors)) return {jobs};
  return {jobs, [this](double share, const std::string& note) { show(share, note); }};
}

}  // namespace squall::sim
