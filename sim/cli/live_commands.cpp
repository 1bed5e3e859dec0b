#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/live/live.hpp"
#include "squall/sim/scenario/paths.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

Address address_of(const char* flag, const std::string& text, bool any_port) {
  return blaming(flag, [&] {
    const Address address = parse_address(text);
    if (address.port == 0 && !any_port) throw BadInput("port 0 cannot be sent to");
    return address;
  });
}

void refuse_programs(Arguments arguments) {
  arguments.overrides.load_plugins = false;
  const Study study = load_named_study(arguments.files.at(0), arguments);
  if (study.first().has_programs())
    throw BadInput(study.file_name +
                   ": transports: to run programs in real time, start them yourself, with squall "
                   "proxy between them");
}

/// A lone end is one client or server on the real network, so most of a scenario does not apply.
Study study_for_one_end(const Arguments& arguments) {
  Arguments own = arguments;
  own.runs = "1";
  own.overrides.load_plugins = false;
  const Study whole = load_named_study(arguments.files.at(0), own);
  Json document = Json::parse(whole.source);
  const auto reacts = [](const Flow& flow) {
    return flow.is_games || flow.until_acked || flow.group ||
           flow.arrival == Flow::Arrival::after_reply;
  };
  if (const auto found = std::ranges::find_if(whole.first().flows, reacts);
      found != whole.first().flows.end()) {
    throw BadInput(fmt::format("{}: {}: needs both ends; leave out --connect and --listen",
                               whole.file_name,
                               found->is_games ? "game" : "traffic." + found->name));
  }
  std::vector<std::string> unused;
  for (const char* key : {"link", "client", "clients", "server", "events", "expect"}) {
    if (document.erase(key) > 0) unused.emplace_back(key);
  }
  if (document.contains("sweep")) {
    const Json sweep = std::exchange(document["sweep"], Json::object());
    for (const auto& [path, values] : sweep.items()) {
      if (document.contains(path.substr(0, path.find('.')))) document["sweep"][path] = values;
    }
  }
  if (std::ranges::any_of(whole.first().flows, [](const Flow& flow) {
        return flow.direction == down || flow.reply > 0;
      })) {
    unused.emplace_back("the server's flows and replies");
  }
  Study study = blaming(find_scenario(arguments.files[0]).string(), [&] {
    return read_study(std::move(document), whole.reading,
                      {.transports = arguments.overrides.transports,
                       .allow_plugins = arguments.overrides.allow_plugins});
  });
  study.file_name = whole.file_name;
  study.invocation = whole.invocation;
  require_one_cell(study, "one end alone", false);
  if (!unused.empty())
    remark(fmt::format("one end alone does not use: {}. For a link, put squall proxy in between",
                       fmt::join(unused, ", ")));
  return study;
}

}  // namespace

ExitStatus live_command(const Arguments& arguments) {
  refuse_programs(arguments);
  Arguments in_real_time = arguments;
  in_real_time.overrides.is_in_real_time = true;
  Study study = arguments.listen || arguments.peer
                    ? study_for_one_end(arguments)
                    : load_named_study(arguments.files.at(0), in_real_time);
  study.invocation.command = "live";
  study.invocation.peer = arguments.peer.value_or("");
  std::uint32_t clients = 1;
  for (const CellPlan& cell : study.cells) clients = std::max(clients, cell.scenario().clients());
  if (clients > max_live_clients)
    throw BadInput(
        fmt::format("{}: clients: live runs take at most {}", study.file_name, max_live_clients));
  check_outputs(arguments, inputs_of(study, arguments.files[0]));
  if (arguments.listen) {
    const auto listening = [](Address bound) { remark("echoing on " + to_string(bound)); };
    return conclude(arguments, api::echo(study, address_of("--listen", *arguments.listen, true),
                                         listening, {}));
  }
  // Runs mostly sleep, so many go at once.
  constexpr unsigned most_at_once = 32;
  const unsigned jobs = arguments.jobs.value_or(std::min(most_at_once, max_live_clients / clients));
  const auto server = arguments.peer
                          ? std::optional(address_of("--connect", *arguments.peer, false))
                          : std::nullopt;
  const api::Answer answer = api::live(study, server, ProgressBar().control(jobs));
  return conclude(arguments, answer);
}

ExitStatus proxy_command(const Arguments& arguments) {
  const std::filesystem::path path = find_scenario(arguments.files.at(0));
  Study study = blaming(path.string(), [&] {
    Json document = parse_document(read_file(path, max_scenario_mib));
    fold_keys(document);
    // The traffic is real, so a file with only a link will do.
    if (document.is_object()) {
      document.emplace("transports", Json::array({{{"type", transport_types().front().name}}}));
      const Json type = document.value(Json::json_pointer("/transports/0/type"), Json());
      if (!same_value(type, "program"))
        document.emplace("traffic", Json::parse(R"([{"rate": 1, "size": 1}])"));
    }
    Overrides overrides = overrides_of(arguments);
    overrides.load_plugins = false;
    return read_study(std::move(document), {path.parent_path()}, overrides);
  });
  study.file_name = path.string();
  std::erase_if(study.cells, [](const CellPlan& cell) { return cell.transport > 0; });
  require_one_cell(study, "the proxy", false);
  check_outputs(arguments, inputs_of(study, arguments.files[0]));

  api::ProxyRequest request{address_of("--listen", arguments.listen.value_or(""), true),
                            address_of("--to", arguments.peer.value_or(""), false),
                            arguments.max_clients, time_of(arguments)};
  std::optional<OutputFile> capture;
  if (arguments.pcap) request.capture = &capture.emplace(*arguments.pcap).stream();
  const std::string to = to_string(request.to);
  request.listening = [&](Address bound) {
    remark(fmt::format("forwarding from {} to {}; Ctrl-C ends it", to_string(bound), to));
  };
  request.unreachable = [&] { remark(to + " is unreachable: nothing listens there. Carrying on"); };
  const auto [report, json] = api::proxy(study.first(), request, {});
  if (capture) capture->commit();
  if (arguments.json) write_file(*arguments.json, json);
  say(arguments, report);
  return interrupted() ? was_interrupted : all_held;
}

}  // namespace squall::sim
