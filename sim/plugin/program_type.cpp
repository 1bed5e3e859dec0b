#include "squall/sim/plugin/program_type.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "squall/sim/base/platform.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/plugin/guest_keys.hpp"
#include "squall/sim/plugin/program_host.hpp"

namespace squall::sim {
namespace {

constexpr std::size_t most_patterns = 64;

LinePattern declare_pattern(const Value& value, bool needs_group) {
  std::string text;
  value.text(text);
  value.require(!text.empty(), "is empty, and would match every line");
  if constexpr (has_programs) {
    if (value) return blaming(value.place(), std::bind_front(compile_pattern, text, needs_group));
  }
  return {text};
}

void declare_patterns(const Value& value, std::vector<LinePattern>& patterns) {
  if (value && value.json().is_string()) value.json() = Json::array({value.json()});
  value.list(0, most_patterns,
             [&](const Value& item) { patterns.push_back(declare_pattern(item, false)); });
}

void declare_figures(const Value& value, std::map<std::string, LinePattern>& figures) {
  value.dictionary(R"({"type": "string"})");
  if (!value) return;
  value.require(value.json().size() <= most_patterns, "has more than the limit of 64");
  std::set<std::string> names;
  for (const auto& item : value.json().items()) {
    const std::string& name = item.key();
    const Value own = value.member(name);
    own.require(!name.empty() && name.find('.') == std::string::npos,
                "needs a name, with no dot in it");
    own.require(names.insert(lowercase(name)).second, "differs from another only in its case");
    figures[name] = declare_pattern(own, true);
  }
}

void declare_environment(const Value& value, std::map<std::string, std::string>& environment) {
  value.dictionary(R"({"type": ["string", "number"]})");
  if (!value) return;
  for (const auto& item : value.json().items()) {
    const Value own = value.member(item.key());
    own.require(!item.key().empty() && item.key().find('=') == std::string::npos,
                "is not the name of a variable");
    if (item.value().is_number()) own.json() = item.value().dump();
    declare_word(own, environment[item.key()]);
  }
}

void declare_program_end(Keys& keys, ProgramEnd& end) {
  ProgramStart& start = end.start;
  const Value command = keys.required(
      "command", "The program and its arguments. A client's may hold `{client}`, for its number.");
  if (command && command.is_list()) {
    for (Json& word : command.json()) word = word.is_number() ? Json(word.dump()) : word;
  }
  declare_command_line(command, start.words);
  declare_environment(keys.optional("env", "Variables for its environment, which has little else."),
                      start.environment);
  if (keys.whole()) start.directory = keys.whole().reading().directory;
  keys.optional("directory", "Where it runs. By default, the scenario's own directory.")
      .path(start.directory);
  start.directory = (start.directory / ".").lexically_normal();
  declare_patterns(
      keys.optional("forbid", "Regular expressions. A line that matches one breaks `output`."),
      end.forbid);
  declare_patterns(
      keys.optional("require",
                    "Likewise, but it breaks `output` to print no line that matches one."),
      end.require);
  declare_figures(
      keys.optional(
          "figures",
          "Names, each with a regular expression whose first group is a number. Less is better."),
      end.figures);
  declare_figures(keys.optional("scores", "Likewise, where more is better."), end.scores);
}

Duration declare_date(const Value& value) {
  std::string text = "2027-01-01";
  value.text(text);
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  std::istringstream fields(text);
  ((fields >> year).ignore() >> month).ignore() >> day;
  const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  value.require(
      fields.eof() && date.ok() && year >= 1971 && year <= 2100 && month <= 12 && day <= 31,
      R"(is not a date from 1971 to 2100, such as "2027-01-31")");
  return std::chrono::sys_days(date).time_since_epoch();
}

Builder declare_programs(Keys& keys, const Ticks& /*ticks*/, Protocol& protocol) {
  ProgramPlan& plan = protocol.programs.emplace();
  for (const Direction sends : {down, up}) {
    keys.required(sends == up ? "client" : "server",
                  sends == up ? "Started once for each client, from time 0." : "Started first.")
        .object([&](Keys& own) { declare_program_end(own, plan.ends[sends]); }, "program_end");
    const ProgramStart& start = plan.ends[sends].start;
    for (const std::string& word : start.words)
      protocol.foreign.files.push_back(start.directory / word);
  }
  plan.date =
      declare_date(keys.usual("date", "The day that their clocks show, as certificates may need."));
  keys.usual("hang_after",
             "How long a thread may go without a call, by the real clock; longer is a `hang`.")
      .duration(plan.hang_after, 500ms, 1h);
  keys.usual("freeze_after", "As a flow's, for those that the programs mark.")
      .duration(plan.freeze_after, 1ms);
  keys.usual("run_twice", "Makes each run again, to see that it repeats.").flag(plan.runs_twice);
  protocol.foreign.code_key = "type";
  protocol.foreign.place_keys = {"/server/directory", "/client/directory"};
  protocol.known_promises.emplace();
  return [](std::size_t /*overhead*/, Protocol& built) {
    if constexpr (has_programs) {
      host_programs(built);
    } else {
      built.lack("running programs " + (is_windows
                                            ? std::string(needs_linux)
                                            : needs_library("libseccomp and PCRE2 on x86-64",
                                                            "libseccomp-dev and libpcre2-dev")));
    }
  };
}

}  // namespace

TransportType program_type() {
  return {.name = "program",
          .summary = "Your own game, unmodified: its server and its client, on the virtual clock.",
          .declare = declare_programs,
          .takes_filters = false};
}

}  // namespace squall::sim
