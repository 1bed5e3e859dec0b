#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "squall/properties/mercury_replay/stage.hpp"

namespace {

using squall::mercury::Quirks;
using squall::mercury::replay::Record;
using Scenes = std::map<std::string, Record>;

/// Returns whether it sends them all.
bool act_out(const Scenes& scenes, const char* version, Quirks quirks) {
  std::size_t same = 0;
  std::set<int> others;
  for (const auto& [name, records] : scenes) {
    const std::vector<int> matches = squall::mercury::replay::play(records, quirks);
    same += matches.size();
    for (const Record& record : records) {
      const int number = record.at("n");
      if (std::ranges::count(matches, number) == 0) others.insert(number);
    }
  }
  fmt::print("{} sends {} byte for byte{}{}\n", version, same, others.empty() ? "" : "; not ",
             fmt::join(others, ", "));
  return others.empty();
}

int replay_recording(const std::string& path) {
  std::ifstream file(path);
  squall::mercury::replay::Reader reader;
  Scenes scenes;
  std::size_t count = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.find_first_not_of(" \r") == std::string::npos) continue;
    const Record record = Record::parse(line);
    if (const std::string difference = reader.check(record); !difference.empty()) {
      fmt::print("{}: datagram {}: {}\n", path, record.at("n").dump(), difference);
      return 1;
    }
    scenes[record.at("scene")].push_back(record);
    ++count;
  }
  if (count == 0) throw std::runtime_error("cannot be read, or is empty");
  fmt::print("{} datagrams are read alike, and encoded again byte for byte\n", count);
  const bool agrees = act_out(scenes, "14.4.1", Quirks::original());
  act_out(scenes, "mended", Quirks());
  return agrees ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 1 || words[0] == "--help") {
    std::fputs(
        "Usage: mercury-replay FILE\nReads a recording of BigWorld's datagrams, and acts its "
        "scenes "
        "out. Exits 1 if version 14.4.1 differs, and 2 on bad input.\n",
        words.size() == 1 ? stdout : stderr);
    return words.size() == 1 ? 0 : 2;
  }
  try {
    return replay_recording(words[0]);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", words[0], error.what());
    return 2;
  }
}
