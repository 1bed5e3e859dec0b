#include "squall/sim/plugin/program_host.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "squall/sim/base/document.hpp"
#include "squall/sim/os/linux/tracing/enclosure.hpp"
#include "squall/sim/os/linux/tracing/tracer.hpp"

namespace squall::sim {
namespace {

constexpr Isolator enclosing_isolator{tracing::enclose};

std::string pattern_error(int code) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(code, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

std::optional<std::string_view> find_pattern(const pcre2_code& code, const std::string& text,
                                             std::string_view line) {
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(
      pcre2_match_data_create(2, nullptr), pcre2_match_data_free);
  const int found =
      pcre2_match(&code, reinterpret_cast<PCRE2_SPTR>(line.empty() ? "" : line.data()), line.size(),
                  0, 0, match.get(), nullptr);
  if (found == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (found < 0)
    throw BadInput(fmt::format("the pattern {} takes too long over a line ({}); make it simpler",
                               quote(text), pattern_error(found)));
  const PCRE2_SIZE* const places = pcre2_get_ovector_pointer(match.get());
  return found == 1 || places[2] == PCRE2_UNSET ? ""
                                                : line.substr(places[2], places[3] - places[2]);
}

/// As `execvp` will look for it.
void check_runnable(const ProgramStart& start) {
  const std::string& name = start.words[0];
  const auto own_path = start.environment.find("PATH");
  const char* const usual_path = std::getenv("PATH");
  std::string path = usual_path == nullptr ? "/bin:/usr/bin" : usual_path;
  if (own_path != start.environment.end()) path = own_path->second;
  const bool has_folder = name.find('/') != std::string::npos;
  std::istringstream folders(has_folder ? "." : path);
  std::error_code ignored;
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path file = start.directory / folder / name;
    if (std::filesystem::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) return;
  }
  if (name.find("{client}") != std::string::npos) return;
  const bool is_here = std::filesystem::is_regular_file(start.directory / name, ignored);
  if (is_here)
    throw BadInput(quote(name) + (has_folder ? " is not executable; see chmod +x"
                                             : " is not on the PATH; write " + quote("./" + name)));
  throw BadInput(quote(name) + (has_folder ? " is not there, from " + start.directory.string()
                                           : " is not on the PATH"));
}

void prepare_programs(Protocol& protocol, std::uint32_t /*clients*/) {
  if (!protocol.programs) return;
  for (const Direction sends : {down, up}) {
    ProgramStart& start = protocol.programs->ends[sends].start;
    blaming(sends == up ? "the client's program" : "the server's program", [&] {
      if (std::error_code ignored; !std::filesystem::is_directory(start.directory, ignored))
        throw BadInput("cannot run in " + start.directory.string() + ": no such directory");
      start.directory = std::filesystem::canonical(start.directory);
      check_runnable(start);
    });
  }
}

}  // namespace

LinePattern compile_pattern(const std::string& text, bool needs_group) {
  int error = 0;
  PCRE2_SIZE at = 0;
  const std::shared_ptr<pcre2_code> code(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.c_str()), text.size(),
                    PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &at, nullptr),
      pcre2_code_free);
  if (!code)
    throw BadInput(fmt::format("{} is not a regular expression: {}, at character {}", quote(text),
                               pattern_error(error), at));
  std::uint32_t groups = 0;
  pcre2_pattern_info(code.get(), PCRE2_INFO_CAPTURECOUNT, &groups);
  if (needs_group && groups == 0)
    throw BadInput(quote(text) + R"-( has no brackets around its number, as in "ping ([0-9.]+)")-");
  return {text, [code, text](std::string_view line) { return find_pattern(*code, text, line); }};
}

void host_programs(Protocol& protocol) {
  if (protocol.programs) protocol.programs->trace = tracing::trace_programs;
  protocol.foreign.isolator = &enclosing_isolator;
  protocol.foreign.prepare = prepare_programs;
}

}  // namespace squall::sim
