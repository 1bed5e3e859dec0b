#include "squall/sim/cli/output_directory.hpp"

#include <fmt/format.h>

#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/experiments/study/replay.hpp"

namespace squall::sim {

OutputDirectory::OutputDirectory(std::filesystem::path path, const Study& study)
    : path_(std::move(path)), study_(study) {
  if (!study.first().has_programs())
    throw BadInput(
        R"(--output: keeps what programs print, and no transport here is of "type": "program")");
  std::error_code ignored;
  std::filesystem::create_directories(path_, ignored);
  blaming("--output " + path_.string(), [&] { const OutputFile trial(path_ / "server.log"); });
}

void OutputDirectory::write(std::size_t cell, std::uint64_t seed,
                            const Transcript& transcript) const {
  std::string name = fmt::format("seed{}", seed);
  if (study_.cells.size() > 1)
    name = fmt::format("{}-{:.60}-{}", cell + 1, study_.cells[cell].blank().label(), name);
  const std::filesystem::path folder = path_ / safe_file_name(name);
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  for (const auto& [file, content] : transcript.files) {
    write_file(folder / file, content);
    // An earlier run's would be taken for this one's.
    const std::filesystem::path core = std::filesystem::path(file).replace_extension(".core");
    if (!transcript.files.contains(core.string())) std::filesystem::remove(folder / core, ignored);
    if (core == file)
      remark(fmt::format("to look into the failure: gdb {} {}",
                         path_word(transcript.dumped_program),
                         path_word((folder / file).string())));
  }
}

}  // namespace squall::sim
