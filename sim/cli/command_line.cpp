#include "squall/sim/cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/os/this_process.hpp"

namespace squall::sim {
namespace {

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "squall " SQUALL_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Examples:\n"
        "  squall init\n"
        "  squall run scenario.json\n"
        "  squall run kcp-presets --set link.loss=5% --report report.html\n"
        "  squall fit player.ping --out player.json\n"
        "  squall explain scenario.json\n"
        "  squall hunt scenario.json --time 1min\n\n"
        "Exit status: 0 all held; 1 a property or an expectation failed; 2 bad input; 130 "
        "interrupted.");
    add_run();
    add_explain();
    add_report();
    add_fit();
    add_searches();
    add_real_network();
    add_small_commands();
  }

  int run(const std::vector<std::string>& words) {
    try {
      // CLI11 takes them last first, and without the program's name.
      app_.parse(std::vector<std::string>(words.rbegin(), words.rend() - 1));
    } catch (const CLI::Success& done) {
      return app_.exit(done);
    } catch (const CLI::ParseError& error) {
      refuse_unknown_flags(words);
      throw BadInput(std::string(error.what()) + "; see squall --help");
    }
    if (command_ != nullptr) return command_(arguments_);
    std::cerr << app_.help();
    return bad_input;
  }

 private:
  using Command = ExitStatus (*)(const Arguments&);

  /// CLI11 may blame what follows from one, such as a second scenario.
  void refuse_unknown_flags(const std::vector<std::string>& words) const {
    const std::vector<CLI::App*> commands = app_.get_subcommands();
    const CLI::App& app = commands.empty() ? app_ : *commands[0];
    std::vector<std::string> known;
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
      for (const std::string& name : option->get_snames()) known.push_back("-" + name);
    }
    const std::string command = commands.empty() ? "squall" : "squall " + app.get_name();
    for (const std::string& word : std::span(words).subspan(1)) {
      const std::string flag = word.substr(0, word.find('='));
      const bool is_flag =
          flag.starts_with("--") || (flag.size() > 1 && flag[0] == '-' &&
                                     std::isalpha(static_cast<unsigned char>(flag[1])) != 0);
      if (flag == "--") return;
      if (is_flag && std::ranges::count(known, flag) == 0)
        throw BadInput(
            fmt::format("{}: is an unknown flag for {}{}", flag, command, suggest(flag, known)));
    }
  }

  CLI::App& add_command(const char* name, Command command, const char* summary,
                        const std::string& examples) {
    return *app_.add_subcommand(name, summary)
                ->footer("Examples:\n" + examples)
                ->callback([this, command] { command_ = command; });
  }
  void add_scenario(CLI::App& app) {
    app.add_option("SCENARIO", arguments_.files,
                   "A file, the name of a bundled scenario, or the JSON itself")
        ->required()
        ->expected(1)
        ->type_name("");
    add_settings(app);
    app.add_option("--seed", arguments_.seed, "The first run's seed")->type_name("N");
  }
  void add_settings(CLI::App& app) {
    app.add_option("--set", arguments_.overrides.settings,
                   "Change a key, by its dotted path; pins a swept one")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }
  void add_selection(CLI::App& app) {
    app.add_option("--transport", arguments_.overrides.transports, "Use only this transport")
        ->type_name("NAME")
        ->allow_extra_args(false);
    app.add_option("--jobs", arguments_.jobs, "Threads; by default one for each core")
        ->type_name("N")
        ->check(CLI::Range(1, 1024).description(""));
  }
  void add_plugins(CLI::App& app) {
    app.add_flag("--allow-plugins", arguments_.overrides.allow_plugins,
                 "Load the plug-ins, and start the programs, that the scenario names");
  }
  void add_runs(CLI::App& app) {
    app.add_option("--runs", arguments_.runs, "Runs of each cell")->type_name("N");
  }
  void add_shard(CLI::App& app) {
    app.add_option("--shard", arguments_.shard, "Do part I of N, counting from 1")
        ->type_name("I/N");
  }
  void add_outputs(CLI::App& app) {
    app.add_flag("--details", arguments_.details,
                 "Print every table, in place of the short answer");
    app.add_option("--json", arguments_.json, "Write the result; - is standard output")
        ->type_name("FILE|-");
    app.add_option("--report", arguments_.reports, "Write a .html, .md or .csv report")
        ->type_name("FILE")
        ->allow_extra_args(false);
    app.add_option("--junit", arguments_.junit, "Write properties and expectations as JUnit XML")
        ->type_name("FILE");
  }

  void add_run() {
    CLI::App& app = add_command(
        "run", run_scenario_command, "Run a scenario and show its results",
        "  squall run kcp-presets --json result.json --report report.html\n"
        "  squall run kcp-presets --transport turbo --set link.loss=5% --runs 1 --trace run.jsonl");
    add_scenario(app);
    add_runs(app);
    add_selection(app);
    add_outputs(app);
    app.add_option("--trace", arguments_.trace, "Write every event of one run as JSON Lines")
        ->type_name("FILE");
    app.add_option("--pcap", arguments_.pcap, "Write one run's datagrams as a capture")
        ->type_name("FILE");
    app.add_option("--output", arguments_.output,
                   "Write what programs print, with the times, and a core if one fails")
        ->type_name("DIRECTORY");
    add_shard(app);
    add_plugins(app);
  }

  void add_explain() {
    CLI::App& app = add_command(
        "explain", explain_command, "Find by experiment why a figure is as it is, and what helps",
        "  squall explain action-game --transport kcp\n"
        "  squall explain mine.json --set rank_by=flows.state.staleness_ms.p99 --report why.html");
    add_scenario(app);
    add_runs(app);
    add_selection(app);
    add_outputs(app);
    add_plugins(app);
  }

  void add_report() {
    const auto report = [](const Arguments& arguments) {
      for (const std::string& file : arguments.files) refuse_measurements(file, "a result");
      return report_command(arguments);
    };
    CLI::App& app =
        add_command("report", report, "Show a result, merge shards, or compare with a baseline",
                    "  squall report shard-*.json --json result.json\n  squall report "
                    "new.json --baseline old.json");
    app.add_option("RESULT", arguments_.files, "A result, or all the shards of one")
        ->required()
        ->type_name("");
    add_outputs(app);
    app.add_option("--baseline", arguments_.baseline,
                   "Show what changed beyond noise; exit 1 on a regression")
        ->type_name("FILE");
  }

  void add_fit() {
    CLI::App& app =
        add_command("fit", fit_command, "Write a scenario from ping logs and packet captures",
                    "  squall fit player.ping game.pcap --out scenario.json\n"
                    "  squall fit probes.csv --rtt-column delay --rtt-unit ms --out scenario.json");
    const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
      return app.add_option(name, value, help)->type_name(type);
    };
    add("FILE", arguments_.files, "", "Logs of ping, mtr and their kin, columns, or captures")
        ->required();
    add("--out", arguments_.fitted, "SCENARIO",
        "The scenario to write; a copy is kept of what it replaces")
        ->required();
    add("--json", arguments_.json, "FILE|-",
        "Write what was read and fitted; - is standard output");
    add("--port", arguments_.port, "N", "In a capture, take the conversation on this UDP port")
        ->check(CLI::Range(1, 65535).description(""));
    add("--target", arguments_.log.target, "HOST", "In a log of several hosts, take this one");
    add("--interval", arguments_.interval, "DURATION", "Between probes, in a log with no times");
    add("--time-column", arguments_.log.time_column, "NAME|N", "The column of sending times");
    add("--time-unit", arguments_.log.time_unit, "UNIT", "Its unit: s, ms, us or ns");
    add("--rtt-column", arguments_.log.round_trip_column, "NAME|N", "The column of round trips");
    add("--rtt-unit", arguments_.log.round_trip_unit, "UNIT", "Its unit, likewise");
  }

  void add_searches() {
    CLI::App& hunt = add_command("hunt", hunt_command,
                                 "Search for a broken guarantee, and shrink it to a few packets",
                                 "  squall hunt tcp-vs-udp --time 1min\n  squall hunt mine.json "
                                 "--allow-plugins --out failures");
    add_scenario(hunt);
    hunt.add_option("--cases", arguments_.cases,
                    "How many to try; without this or --time, 20000, or 200 of programs")
        ->type_name("N")
        ->check(CLI::Range(1.0, 1e15).description(""));
    hunt.add_option("--time", arguments_.time, "Stop searching after this long")
        ->type_name("DURATION");
    hunt.add_option("--out", arguments_.out, "Where failing scenarios go; by default hunt")
        ->type_name("DIR");
    hunt.add_flag("--beyond-promises", arguments_.beyond_promises,
                  "Also corrupt without a checksum, and black out past timeouts");
    hunt.add_flag("--unsteered", arguments_.unsteered,
                  "Make every case afresh, and vary none that reached something new");
    add_selection(hunt);
    add_shard(hunt);
    add_plugins(hunt);

    CLI::App& tune =
        add_command("tune", tune_command,
                    "Find the cheapest options that meet `expect`, or the best by `rank_by`",
                    "  squall tune tuning --report front.html");
    add_scenario(tune);
    add_runs(tune);
    tune.add_flag("--exhaustive", arguments_.exhaustive,
                  "Run every candidate in full, and drop none as hopeless");
    add_selection(tune);
    add_outputs(tune);
    add_plugins(tune);
  }

  void add_real_network() {
    CLI::App& live =
        add_command("live", live_command, "Run a scenario on real UDP sockets, in real time",
                    "  squall live live --set duration=10s\n  squall live live --transport turbo "
                    "--connect 9000");
    add_scenario(live);
    add_runs(live);
    add_selection(live);
    add_outputs(live);
    add_plugins(live);
    auto* listen = live.add_option("--listen", arguments_.listen,
                                   "Run the server alone, and send every message back")
                       ->type_name("ADDR");
    live.add_option("--connect", arguments_.peer,
                    "Run one client alone, against a server that does so")
        ->type_name("ADDR")
        ->excludes(listen);

    CLI::App& proxy = add_command("proxy", proxy_command,
                                  "Put a scenario's link between real UDP clients and their server",
                                  "  squall proxy faults/loss --listen 9001 --to 9000");
    add_scenario(proxy);
    proxy
        .add_option("--listen", arguments_.listen,
                    "Where clients send: HOST:PORT, or a port on loopback")
        ->type_name("ADDR")
        ->required();
    proxy.add_option("--to", arguments_.peer, "The server")->type_name("ADDR")->required();
    proxy.add_option("--pcap", arguments_.pcap, "Write what enters the link as a capture")
        ->type_name("FILE");
    proxy
        .add_option("--json", arguments_.json, "Write what crossed the link; - is standard output")
        ->type_name("FILE|-");
    proxy.add_option("--time", arguments_.time, "Stop after this long")->type_name("DURATION");
    proxy.add_option("--max-clients", arguments_.max_clients, "By default 256")
        ->type_name("N")
        ->check(CLI::Range(1U, max_clients).description(""));
  }

  void add_small_commands() {
    CLI::App& validate =
        add_command("validate", validate_command, "Check scenarios without running them",
                    "  squall validate *.json");
    validate.add_option("SCENARIO", arguments_.files, "Files, or names of bundled scenarios")
        ->required()
        ->type_name("");
    add_settings(validate);
    add_plugins(validate);
    add_command("schema", schema_command, "Print the JSON Schema of scenarios",
                "  squall schema > scenario.schema.json")
        .add_flag("--markdown", arguments_.markdown, "Print the reference page instead");
    add_command("list", list_command,
                "List transports, presets, link profiles and bundled scenarios", "  squall list");
    CLI::App& init = add_command(
        "init", init_command, "Write a starter scenario, or protocol",
        "  squall init mine.json\n  squall init --game rollback\n  squall init --plugin csharp\n"
        "  squall init --server './server --port 9000' --client './bot 127.0.0.1:9000'");
    init.add_option("FILE", arguments_.files, "By default scenario.json")
        ->expected(0, 1)
        ->type_name("");
    init.add_option("--plugin", arguments_.language,
                    "Write a small protocol in c, rust, go, csharp, dotnet or python beside it")
        ->type_name("LANGUAGE");
    init.add_option("--game", arguments_.game, "Write a lockstep, rollback or snapshots game")
        ->type_name("KIND")
        ->excludes("--plugin");
    auto* server = init.add_option("--server", arguments_.server,
                                   "Write a scenario for your own game, with this server")
                       ->type_name("COMMAND")
                       ->excludes("--plugin", "--game");
    server->needs(init.add_option("--client", arguments_.client,
                                  "And with this client, which plays by itself")
                      ->type_name("COMMAND")
                      ->needs(server));
  }

  CLI::App app_{"Squall: a deterministic network simulator and reliable-UDP testbed.", "squall"};
  Arguments arguments_;
  Command command_ = nullptr;
};

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  try {
    const StopWhen stop(catch_interrupts());
    const int status = Parser().run(begin_process(argc, argv));
    if (!std::cout.flush()) throw BadInput("standard output cannot be written");
    return status;
  } catch (const Interrupted& stop) {
    if (!stop.known.empty()) remark("interrupted; " + stop.known);
    return was_interrupted;
  } catch (const std::exception& error) {
    remark(error.what());
    return bad_input;
  }
}

}  // namespace squall::sim
