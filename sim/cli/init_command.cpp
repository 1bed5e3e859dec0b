#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/api/starter.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/experiments/study/replay.hpp"

namespace squall::sim {
namespace {

ProtocolStarter starter_in(const std::string& language) {
  const std::vector<ProtocolStarter> starters = protocol_starters();
  std::vector<std::string> names(starters.size());
  std::ranges::transform(starters, names.begin(), &ProtocolStarter::language);
  Json written = language;
  Reading reading;
  std::size_t chosen = 0;
  Value::to_read(written, reading, "--plugin").choice(chosen, names);
  if (is_windows && names[chosen] == "c")
    throw BadInput(std::string("--plugin: c makes a plug-in, which ") + needs_linux);
  return starters.at(chosen);
}

std::string game_starter(const std::string& kind) {
  const std::vector<std::string> names{"lockstep", "rollback", "snapshots"};
  Json written = kind;
  Reading reading;
  std::size_t chosen = 0;
  Value::to_read(written, reading, "--game").choice(chosen, names);
  const auto source = bundled_scenarios() / "games" / (names[chosen] + ".json");
  return blaming(source.string(), [&] { return read_file(source, 1); });
}

/// What needs a shell is given to one.
std::string command_as_json(const char* flag, const std::string& command) {
  std::vector<std::string> words;
  std::istringstream plain(command);
  for (std::string word; plain >> word;) words.push_back(word);
  if (words.empty())
    throw BadInput(std::string(flag) + ": is empty; give the command that starts it");
  if (command.find_first_of("\"'\\$`|&;<>()*?~#\n") != std::string::npos ||
      words[0].find('=') != std::string::npos)
    words = {"sh", "-c", command};
  for (std::string& word : words)
    word = Json(word).dump(-1, ' ', false, Json::error_handler_t::replace);
  return fmt::format("[{}]", fmt::join(words, ", "));
}

/// The commands are as they would be typed here, wherever the scenario goes.
std::string program_starter(const std::string& server, const std::string& client,
                            const std::filesystem::path& path) {
  const std::string here =
      std::filesystem::proximate(".", std::filesystem::absolute(path).parent_path())
          .generic_string();
  const std::string place =
      here == "."
          ? ""
          : R"(, "directory": )" + Json(here).dump(-1, ' ', false, Json::error_handler_t::replace);
  return fmt::format(program_scenario, command_as_json("--server", server) + place,
                     command_as_json("--client", client) + place);
}

void write_protocol(const Arguments& arguments, const ProtocolStarter& starter,
                    const std::filesystem::path& scenario) {
  if (scenario == "-") throw BadInput("--plugin: writes several files, so it needs a file's name");
  const std::filesystem::path folder = scenario.parent_path();
  std::vector<std::pair<std::filesystem::path, std::string>> files;
  for (const char* name : starter.files) {
    const auto source =
        bundled_scenarios().parent_path() / "examples/starters" / starter.folder / name;
    files.emplace_back(folder / name,
                       blaming(source.string(), [&] { return read_file(source, 1); }));
  }
  const std::filesystem::path build = folder / (is_windows ? "build.cmd" : "build.sh");
  files.emplace_back(build, is_windows ? fmt::format("@cd /d \"%~dp0\" && {}\r\n", starter.build)
                                       : fmt::format("#!/bin/sh\ncd \"$(dirname \"$0\")\" && {}\n",
                                                     starter.build));
  files.emplace_back(scenario, fmt::format(protocol_scenario, starter.transport));
  for (const auto& [path, content] : files) {
    if (std::filesystem::exists(path) || (path == scenario && &path != &files.back().first))
      throw BadInput(path.string() + ": already exists; start in another directory");
  }
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  for (const auto& [path, content] : files) write_file(path, content);

  std::vector<std::string> others;
  for (const auto& [path, content] : std::span(files).subspan(1)) others.push_back(path.string());
  const std::string from_here =
      (is_windows ? "& " : "sh ") + path_word(build.generic_string()) + "  # ";
  for (const std::string& line :
       {fmt::format("Wrote {}, which is yours to change, {}.", files[0].first.string(),
                    reports::listed(others, others.size())),
        fmt::format("Build: {}{}", folder.empty() ? "" : from_here, starter.build),
        fmt::format("Next: squall run {} --allow-plugins", path_word(scenario.string()))})
    say(arguments, reports::printable(line) + "\n");
}

}  // namespace

ExitStatus init_command(const Arguments& arguments) {
  const std::string path = arguments.files.empty() ? "scenario.json" : arguments.files[0];
  if (std::filesystem::exists(path)) throw BadInput(path + ": already exists; give another name");
  if (arguments.language) {
    write_protocol(arguments, starter_in(*arguments.language), path);
    return all_held;
  }
  if (arguments.server && arguments.client) {
    write_file(path, program_starter(*arguments.server, *arguments.client, path));
  } else {
    write_file(path,
               arguments.game ? game_starter(*arguments.game) : std::string(starter_scenario));
  }
  if (path != "-")
    say(arguments,
        reports::printable(fmt::format("Wrote {}. Next: squall run {}{}", path, path_word(path),
                                       arguments.server ? " --allow-plugins --output logs" : "")) +
            "\n");
  return all_held;
}

}  // namespace squall::sim
