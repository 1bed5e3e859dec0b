#include <nlohmann/json.hpp>

#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/cli/output_directory.hpp"
#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/experiments/study/replay.hpp"

namespace squall::sim {
namespace {

/// A pipe can be read only once, so anything but a capture on disk is read whole.
api::FitRequest::File load_measurements(const std::string& name) {
  if (const auto kind = kind_of_file(name); kind && kind->kind == FileKind::capture)
    return {name, {}};
  return {name, blaming(name, [&] { return read_file(name, max_log_mib); })};
}

}  // namespace

ExitStatus run_scenario_command(const Arguments& arguments) {
  const Study study = load_named_study(arguments.files.at(0), arguments);
  if (arguments.trace || arguments.pcap)
    require_one_cell(study, arguments.trace ? "--trace" : "--pcap", true);
  if (arguments.shard && !arguments.json)
    throw BadInput("--shard: needs --json FILE, to keep the shard for squall report");
  check_outputs(arguments, inputs_of(study, arguments.files[0]));
  std::optional<OutputFile> trace;
  std::optional<OutputFile> capture;
  api::RunRequest request{shard_of(arguments),
                          arguments.trace ? &trace.emplace(*arguments.trace).stream() : nullptr,
                          arguments.pcap ? &capture.emplace(*arguments.pcap).stream() : nullptr};
  if (arguments.output)
    request.output =
        std::bind_front(&OutputDirectory::write, OutputDirectory(*arguments.output, study));
  const api::Answer answer = api::run(study, request, ProgressBar().control(jobs_of(arguments)));
  if (trace && !answer.result.partial) trace->commit();
  if (capture && !answer.result.partial) capture->commit();
  return conclude(arguments, answer);
}

ExitStatus report_command(const Arguments& arguments) {
  std::vector<std::filesystem::path> inputs(arguments.files.begin(), arguments.files.end());
  if (arguments.baseline) inputs.emplace_back(*arguments.baseline);
  check_outputs(arguments, inputs);
  std::vector<api::NamedResult> shards(arguments.files.size());
  std::ranges::transform(arguments.files, shards.begin(), api::load_result);
  return conclude(arguments, api::report(std::move(shards),
                                         arguments.baseline
                                             ? std::optional(api::load_result(*arguments.baseline))
                                             : std::nullopt));
}

ExitStatus explain_command(const Arguments& arguments) {
  const std::string& name = arguments.files.at(0);
  const Study study = load_named_study(name, arguments);
  check_outputs(arguments, inputs_of(study, name));
  return conclude(arguments, blaming(name, [&] {
                    return api::explain(study, arguments.overrides,
                                        ProgressBar().control(jobs_of(arguments)));
                  }));
}

ExitStatus tune_command(const Arguments& arguments) {
  const std::string& name = arguments.files.at(0);
  const Study study = load_named_study(name, arguments);
  check_outputs(arguments, inputs_of(study, name));
  const api::TuneRequest request{arguments.exhaustive,
                                 arguments.json || arguments.junit || !arguments.reports.empty()};
  return conclude(arguments, blaming(name, [&] {
                    return api::tune(study, arguments.overrides, request,
                                     ProgressBar().control(jobs_of(arguments)));
                  }));
}

ExitStatus fit_command(const Arguments& arguments) {
  const std::string out = arguments.fitted.value_or("");
  check_outputs(arguments, {arguments.files.begin(), arguments.files.end()});
  api::FitRequest request{
      arguments.files.size(),
      [&](std::size_t place) { return load_measurements(arguments.files[place]); }, arguments.log,
      arguments.port};
  if (arguments.interval)
    request.log.interval = duration_of("--interval", *arguments.interval, 1us, 24h);
  const api::FitAnswer answer = api::fit(request, {});
  write_scenario(out, answer.scenario);
  if (arguments.json) write_file(*arguments.json, answer.json);
  say(arguments, answer.text +
                     reports::printable("Wrote " + out + ". Next: squall run " + path_word(out) +
                                        " --report report.html") +
                     "\n");
  return answer.has_missed ? something_failed : all_held;
}

}  // namespace squall::sim
