// The command line. `run_command_line` parses it into `Arguments` and calls one of the commands,
// each of which returns the exit status and throws `BadInput` for status 2.
#pragma once

#include "squall/sim/experiments/study/study.hpp"
#include "squall/sim/fit/logs/read_log.hpp"

namespace squall::sim {

enum ExitStatus : std::uint8_t {
  all_held = 0,
  something_failed = 1,
  bad_input = 2,
  was_interrupted = 130
};

struct Arguments {
  std::vector<std::string> files;
  Overrides overrides;
  std::optional<std::string> seed;
  std::optional<std::string> runs;
  std::optional<unsigned> jobs;
  std::optional<std::string> shard;

  bool details = false;
  std::optional<std::string> json;
  std::vector<std::string> reports;
  std::optional<std::string> junit;
  std::optional<std::string> trace;
  std::optional<std::string> pcap;
  std::optional<std::string> output;
  std::optional<std::string> baseline;
  std::optional<std::string> fitted;  ///< The scenario that `fit` writes.

  std::optional<std::uint64_t> cases;
  std::optional<std::string> time;
  std::string out = "hunt";
  bool beyond_promises = false;
  bool unsteered = false;

  std::optional<std::string> listen;
  std::optional<std::string> peer;
  std::size_t max_clients = 256;
  bool markdown = false;
  std::optional<std::string> language;
  std::optional<std::string> game;
  std::optional<std::string> server;
  std::optional<std::string> client;

  LogOptions log;
  std::optional<std::string> interval;
  std::optional<std::uint16_t> port;
  bool exhaustive = false;
};

ExitStatus run_scenario_command(const Arguments& arguments);
ExitStatus report_command(const Arguments& arguments);
ExitStatus fit_command(const Arguments& arguments);
ExitStatus hunt_command(const Arguments& arguments);
ExitStatus tune_command(const Arguments& arguments);
ExitStatus explain_command(const Arguments& arguments);
ExitStatus live_command(const Arguments& arguments);
ExitStatus proxy_command(const Arguments& arguments);
ExitStatus validate_command(const Arguments& arguments);
ExitStatus schema_command(const Arguments& arguments);
ExitStatus list_command(const Arguments& arguments);
ExitStatus init_command(const Arguments& arguments);

}  // namespace squall::sim
