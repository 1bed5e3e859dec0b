// What Squall can be asked to do. Each function takes values and gives values. None prints, writes
// a file or knows of signals, and calls on different threads do not disturb each other. All throw
// `BadInput`, and `Interrupted` unless they say otherwise.
#pragma once

#include <iosfwd>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/engine/trace/transcript.hpp"
#include "squall/sim/experiments/hunt/failure.hpp"
#include "squall/sim/experiments/scene/scene.hpp"
#include "squall/sim/fit/fitted_scenario.hpp"
#include "squall/sim/fit/logs/read_log.hpp"

namespace squall::sim::api {

/// The caller's hold on long work.
struct Control {
  unsigned jobs = 1;
  /// Told, from any thread, the share that is done. A note, if any, says more than the share does.
  std::function<void(double share, const std::string& note)> progress{};
  StopTest should_stop{};

  /// Null if nobody listens.
  [[nodiscard]] std::function<void(double)> share_done() const;
};

/// A command's answer, in each form that a front may want.
struct Answer {
  reports::Result result;  ///< For the page, Markdown, CSV and JUnit.
  std::string text;        ///< For a terminal: the short answer,
  std::string details{};   ///< and the one with every table, if that differs.
  std::string json{};      ///< If not empty, in place of the result's own.
  bool failed = false;
};

struct RunRequest {
  std::optional<reports::Shard> shard{};
  /// Either takes one run of one cell.
  std::ostream* trace = nullptr;
  std::ostream* capture = nullptr;
  /// Is given what each run's programs printed, from any thread. `cell` is into the study's.
  std::function<void(std::size_t cell, std::uint64_t seed, const Transcript&)> output{};
};
/// If stopped, gives the finished cells, marked partial.
Answer run(const Study& study, const RunRequest& request, const Control& control);

/// The first run of each of these cells, as a player of `group` sees it.
std::vector<Scene> scenes(std::span<const CellPlan> cells, std::size_t group,
                          const Control& control);

/// On real sockets and the real clock: both ends, or one client against `server`.
Answer live(const Study& study, const std::optional<Address>& server, const Control& control);
/// The server alone, which sends each message back. `listening` is told its address.
Answer echo(const Study& study, Address local, const std::function<void(Address)>& listening,
            const Control& control);

struct ProxyRequest {
  Address listen;
  Address to;
  std::size_t max_clients = 256;
  Duration length = never;
  std::ostream* capture = nullptr;
  std::function<void(Address)> listening{};
  std::function<void()> unreachable{};  ///< Called once, if nothing listens at `to`.
};
struct ProxyAnswer {
  std::string text;
  std::string json;
};
/// Puts the scenario's link between real programs, until it is stopped. Says what crossed it.
ProxyAnswer proxy(const Scenario& scenario, const ProxyRequest& request, const Control& control);

using NamedResult = std::pair<std::string, reports::Result>;
/// Throws `BadInput`, which names the file.
NamedResult load_result(const std::string& path);
/// Joins shards, and sets them against a baseline if there is one.
Answer report(std::vector<NamedResult> shards, std::optional<NamedResult> baseline);

Answer explain(const Study& study, const Overrides& overrides, const Control& control);

struct TuneRequest {
  bool is_exhaustive = false;
  bool needs_result = true;  ///< The front is run again for it, which takes time.
};
Answer tune(const Study& study, const Overrides& overrides, const TuneRequest& request,
            const Control& control);

struct HuntRequest {
  std::optional<std::uint64_t> cases{};
  Duration time = never;
  reports::Shard shard{};
  bool is_steered = true;
  bool beyond_promises = false;
};
struct HuntedTransport {
  enum class Outcome : std::uint8_t { sound, failed, finished_no_case, delivered_nothing };
  HuntTarget target;
  Outcome outcome = Outcome::sound;
  std::uint64_t failing_index = 0;
  std::string failing_case{};  ///< A scenario, as JSON.
};
struct HuntAnswer {
  std::uint64_t cases_run = 0;
  std::vector<HuntedTransport> transports;
};
/// If stopped, gives what it has found. The study must outlive the answer.
HuntAnswer hunt(const Study& study, const HuntRequest& request, const Control& control);
ShrunkCase shrink(const HuntedTransport& failed, const Control& control);

struct FitRequest {
  struct File {
    std::string name;
    std::optional<std::string> bytes;  ///< A capture has none, as it is read from disk in passes.
  };
  std::size_t count = 0;
  /// Gives each file in turn, so that one at a time is in memory.
  std::function<File(std::size_t)> file;
  LogOptions log{};
  std::optional<std::uint16_t> port{};
};
struct FitAnswer {
  std::string scenario;
  std::string text;
  std::string json;
  bool has_missed = false;
};
FitAnswer fit(const FitRequest& request, const Control& control);

/// The transports with their presets, and the link profiles.
std::string catalogue();

}  // namespace squall::sim::api
