#include "squall/sim/plugin/process_type.hpp"

#include <nlohmann/json.hpp>

#include "squall/sim/base/platform.hpp"
#include "squall/sim/plugin/children.hpp"
#include "squall/sim/plugin/process_transport.hpp"
#include "squall/sim/transports/ends.hpp"

namespace squall::sim {
namespace {

thread_local std::int64_t sign_of_attended_run = 0;
/// The user's code is in a process of its own, so a run needs none.
constexpr Isolator apart_already{
    .give_sign_of_life = [](std::int64_t sign) { sign_of_attended_run = sign; },
    .last_sign_of_life = [] { return sign_of_attended_run; }};

process::Program declare_program(Keys& keys) {
  process::Program program;
  declare_command_line(
      keys.required("command",
                    "The program and its arguments. It is started only with --allow-plugins."),
      program.launch.words);
  const Value directory =
      keys.optional("directory", "Where it runs. By default, the scenario's own directory.");
  if (keys.whole()) program.launch.directory = keys.whole().reading().directory;
  directory.path(program.launch.directory);
  program.launch.directory = (program.launch.directory / ".").lexically_normal();
  keys.usual("start_within", "How long it may take to say hello, by the real clock.")
      .duration(program.start_within, 100ms);
  keys.usual("answer_within", "How long it may take over one call; longer is a `hang`.")
      .duration(program.answer_within, 100ms);
  return program;
}

/// Asks the program for its description and promises.
void probe_program(const process::Program& program, Protocol& protocol) {
  if (!std::filesystem::is_directory(program.launch.directory))
    throw BadInput("cannot run in " + program.launch.directory.string() + ": no such directory");
  try {
    protocol.foreign.attend(
        [&] {
          process::current_dialogue().description().apply_to(protocol);
          protocol.known_promises = protocol.promises();
        },
        {});
  } catch (const ForeignFault&) {
    // It does so in its runs too, which report it with their seeds.
    protocol.known_promises.emplace();
  }
}

Builder declare_process(Keys& keys, const Ticks& ticks, Protocol& protocol) {
  const process::Program program = declare_program(keys);
  const BothWays<GuestEnd> ends = declare_guest(keys, ticks, protocol);
  protocol.foreign.isolator = &apart_already;
  protocol.foreign.code_key = "command";
  protocol.foreign.place_keys = {"/directory"};
  for (const std::string& word : program.launch.words)
    protocol.foreign.files.push_back(program.launch.directory / word);
  if constexpr (is_web) {
    return [](std::size_t /*overhead*/, Protocol& built) {
      built.lack(std::string("a process ") + needs_system);
    };
  } else {
    protocol.foreign.attend = std::bind_front(process::attend, program);
    protocol.foreign.prepare = [program](Protocol& self, std::uint32_t /*clients*/) {
      probe_program(program, self);
    };
    return [ends](std::size_t /*overhead*/, Protocol& built) {
      built.make = [ends, channels = built.channels](const Placement& placement) {
        process::Dialogue& dialogue = process::current_dialogue();
        const Description& description = dialogue.description();
        const GuestEnd& end = end_at(ends, placement);
        return std::make_unique<process::ProcessTransport>(
            dialogue, description.complete(end.options),
            GuestBoundary(placement, end, channels, description.has_shared_server()));
      };
    };
  }
}

}  // namespace

TransportType process_type() {
  return {.name = "process",
          .summary = "Your own protocol in any language, in a program of its own.",
          .declare = declare_process,
          .commands = guest_command_types("a process that lists it")};
}

}  // namespace squall::sim
