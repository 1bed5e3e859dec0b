#include "squall/sim/engine/programs/program_run.hpp"

#include <fmt/format.h>

#include "squall/sim/engine/programs/output_judge.hpp"
#include "squall/sim/engine/programs/program_meter.hpp"
#include "squall/sim/engine/programs/router.hpp"

namespace squall::sim {
namespace {

void put_client_number(std::string& text, std::uint32_t client) {
  constexpr std::string_view blank = "{client}";
  for (std::size_t at = 0; (at = text.find(blank, at)) != std::string::npos;)
    text.replace(at, blank.size(), std::to_string(client));
}

/// Hosts are the clients by their numbers, and then the server. Each has the alarm of its number.
class ProgramRun final : ProgramWorld {
 public:
  ProgramRun(const RunSpec& spec, const ProgramPlan& plan, const Hooks& hooks)
      : spec_(spec),
        plan_(plan),
        hooks_(hooks),
        programs_(
            plan.trace(*this, {spec.seed,
                               server_ + 1,
                               plan.date,
                               plan.hang_after,
                               {plan.ends[up].start.directory, plan.ends[down].start.directory}})) {
    for (std::uint32_t host = 0; host <= server_; ++host) {
      hosts_.push_back({OutputJudge(plan.ends[sends(host)])});
      set_alarm(host, machine(host).when_running(start_of(host)));
      if (host == server_) break;
      const BothWays<Path>& link = group_with(spec.scenario, host).link;
      competition_.join(link, *lines_.emplace_back(network_.connect(link, host)), host);
    }
  }

  reports::Tally play() {
    for (Time due{}; !is_cut_short_ && (due = scheduler_.next_time()) < end_;) {
      if (due > hooks_.enough_after && std::ranges::all_of(hosts_, [](const HostState& each) {
            return each.output.unmet_requirement().empty();
          }))
        break;
      scheduler_.advance(due);
      meter_.wire().advance(due);
      if (scheduler_.event_is_next()) {
        take(scheduler_.take_event());
      } else {
        run(scheduler_.ringing_alarms().front());
      }
      report_fates();
    }
    if (!is_cut_short_) check_requirements();
    competition_.stop(
        [&](std::uint32_t client, std::uint64_t bytes) { meter_.wire().competed(client, bytes); });
    if (Egress* egress = network_.egress())
      meter_.tally().egress.busy_millionths =
          reports::Spread::of(static_cast<std::uint64_t>(egress->finish() * 1e6));
    return meter_.finish();
  }

 private:
  enum Owner : std::uint8_t { landings, stages, competitors, occasions };
  struct HostState {
    OutputJudge output;
    Time alarm = never;
    bool has_started = false;
    bool has_ended = false;
    bool has_failed = false;
  };

  [[nodiscard]] Time now() const { return scheduler_.now(); }
  [[nodiscard]] Direction sends(std::uint32_t host) const { return host == server_ ? down : up; }
  Machine& machine(std::uint32_t host) { return machines_.of(host, sends(host)); }

  /// Each run has the ends' loops in another phase.
  [[nodiscard]] Time start_of(std::uint32_t host) const {
    if (const auto lead = spec_.scenario.head_start[sends(host)]) return -*lead;
    const Duration spread(
        Random(spec_.seed).named("start").numbered(host).below(Duration(100ms).count()));
    if (host == server_) return spread - longest_head_start;
    return host == 0 ? 0ns : spread;
  }

  void set_alarm(std::uint32_t host, Time due) {
    scheduler_.set_alarm(host, hosts_[host].alarm = due);
  }

  void start(std::uint32_t host) {
    ProgramStart own = plan_.ends[sends(host)].start;
    if (host != server_) {
      for (std::string& word : own.words) put_client_number(word, host);
      for (auto& [name, value] : own.environment) put_client_number(value, host);
    }
    if (const std::size_t buffer = machine(host).computer().socket_buffer;
        buffer != unlimited_queue)
      own.socket_buffer = buffer;
    programs_->start(host, own);
  }

  void run(std::uint32_t host) {
    if (!std::exchange(hosts_[host].has_started, true)) start(host);
    const Time wakes = programs_->run(host, now());
    set_alarm(host, wakes == never ? never : machine(host).when_fired(wakes));
  }

  void take(Scheduler::Event event) {
    if (event.owner == stages) {
      network_.wake(event.number);
    } else if (event.owner == competitors) {
      competition_.wake(event.number);
    } else if (event.owner == occasions) {
      for (const Command& command : commands_.commands_for(event.number)) {
        router_.move(command.peer);
        tell(Happening::Kind::command, command.peer, spec_.scenario.events[event.number].name);
      }
      commands_.schedule_next(event.number);
    } else if (network_.about_to_land(event.number).competitor > 0) {
      competition_.land(event.number);
    } else {
      land(network_.land(event.number));
    }
  }

  void land(const Arrival& arrival) {
    const Label& label = arrival.label;
    const std::uint32_t host = label.direction == up ? server_ : label.client;
    const auto ends = router_.arrive(label);
    Drop drop = Drop::address;
    if (ends) {
      const Programs::Landing landing =
          programs_->deliver(host, ends->from, ends->to, arrival.bytes, now());
      if (landing != Programs::Landing::no_listener)
        drop = landing == Programs::Landing::queued ? Drop::no : Drop::socket;
      if (landing == Programs::Landing::no_listener && host == server_ && !hosts_[host].has_ended)
        warn(label.client, Oddity::no_listener,
             fmt::format("sent to port {} by IPv{} while the server had no socket there",
                         ends->to.port, ends->to.is_v4() ? 4 : 6));
    }
    if (drop == Drop::no) {
      meter_.arrived(arrival, now());
      set_alarm(host, std::min(hosts_[host].alarm, machine(host).when_running(now())));
    } else if (!hosts_[host].has_ended) {
      meter_.wire().dropped_on_landing(arrival.sent, drop);
    } else {
      return;
    }
    if (hooks_.observer)
      hooks_.observer(
          {.kind = drop == Drop::no ? Happening::Kind::arrived : Happening::Kind::turned_away,
           .time = now(),
           .client = label.client,
           .direction = label.direction,
           .route = label.route,
           .fate = {.number = arrival.number, .drop = drop},
           .bytes = arrival.bytes});
  }

  void report_fates() {
    network_.take_settled([&](const Datagram& datagram) {
      const Label& label = datagram.label;
      meter_.settled(datagram);
      if (hooks_.observer)
        hooks_.observer({.kind = Happening::Kind::sent,
                         .time = datagram.sent,
                         .client = label.client,
                         .direction = label.direction,
                         .route = label.route,
                         .fate = datagram.fate,
                         .bytes = datagram.bytes});
    });
  }

  void tell(Happening::Kind kind, std::uint32_t host, std::string_view text) const {
    if (hooks_.observer)
      hooks_.observer({.kind = kind,
                       .time = now(),
                       .client = host == server_ ? 0 : host,
                       .direction = sends(host),
                       .bytes = bytes_of(text)});
  }

  void violate(const char* property, std::uint32_t host, const std::string& deed) {
    reports::Tally& tally = meter_.tally();
    if (tally.failed_runs.contains(property)) return;
    const std::string detail =
        fmt::format("{} {}{}", host == server_ ? "the server" : fmt::format("client {}", host),
                    deed, hosts_[host].output.last_words());
    const std::string core =
        hooks_.dumps_core && tally.violations.empty() ? programs_->core_file() : "";
    tally.add({property, spec_.seed, now().count(), detail});
    tell(Happening::Kind::violation, host, fmt::format("{}: {}", property, detail));
    if (!core.empty()) tell(Happening::Kind::core_dumped, host, core);
    is_cut_short_ = is_cut_short_ || hooks_.stops_at_violation;
  }

  /// One that has crashed has been blamed for that.
  void check_requirements() {
    scheduler_.advance(std::max(now(), end_));
    for (std::uint32_t host = 0; host <= server_; ++host) programs_->flush(host);
    for (std::uint32_t host = 0; host <= server_; ++host) {
      const std::string unmet = hosts_[host].output.unmet_requirement();
      if (!unmet.empty() && !hosts_[host].has_failed) violate("output", host, unmet);
    }
  }

  bool reaches(std::uint32_t host, const SocketAddress& to) override {
    if (host == server_ && to.is_loopback() && !programs_->listens(host, to))
      router_.expect_on_loopback(to.port);
    return to.is_loopback() || (host == server_ && router_.is_of_client(to));
  }

  void send(std::uint32_t host, const SocketAddress& from, const SocketAddress& to,
            Bytes bytes) override {
    std::optional<Label> label;
    if (to.is_loopback() && programs_->listens(host, to) &&
        (host == server_ || !programs_->listens(server_, to))) {
      programs_->deliver(host, from, to, bytes, now());
    } else if (host != server_) {
      label = router_.from_client(host, {from, to});
    } else if (!to.is_loopback()) {
      label = router_.from_server({from, to});
    } else {
      for (std::uint32_t client = 0; client < server_ && !label; ++client) {
        if (programs_->listens(client, to)) label = router_.from_server({from, to}, client);
      }
    }
    if (label) network_.send(*lines_[label->client], *label, bytes);
    report_fates();
  }

  void print(std::uint32_t host, std::string_view printed) override {
    const std::string line = plain_line(printed);
    tell(Happening::Kind::printed, host, line);
    meter_.printed(host, now(), line);
    const auto [offence, oddity] = hosts_[host].output.read(line, meter_.of_host(host));
    if (!oddity.empty()) warn(host, Oddity::figure_not_read, oddity);
    if (!offence.empty()) violate("output", host, offence);
  }

  void fail(std::uint32_t host, const ForeignFault& fault) override {
    hosts_[host].has_failed = true;
    violate(fault.is_hang ? "hang" : "crash", host, fault.what());
    if (!fault.is_hang) return;
    is_cut_short_ = true;
    for (std::uint32_t each = 0; each <= server_; ++each) {
      if (!hosts_[each].has_ended) meter_.ended(each, now());
    }
  }

  void warn(std::uint32_t host, Oddity oddity, const std::string& deed) override {
    meter_.warn(host, oddity, deed);
  }

  void end(std::uint32_t host) override {
    hosts_[host].has_ended = true;
    meter_.ended(host, now());
    if (host != server_ && ++clients_ended_ == server_)
      end_ = std::min(end_, now() + spec_.scenario.drain);
  }

  RunSpec spec_;
  const ProgramPlan& plan_;
  const Hooks& hooks_;
  std::uint32_t server_ = spec_.clients.end;
  Scheduler scheduler_{spec_.scenario.earliest_start()};
  Network network_{{scheduler_, landings},
                   {scheduler_, stages},
                   {spec_.seed, spec_.protocol.envelope.headers, Simulation::max_held_bytes,
                    spec_.scenario.server.egress, spec_.scenario.duration}};
  std::vector<std::unique_ptr<Line>> lines_;
  Competition competition_{
      network_, {scheduler_, competitors}, spec_.seed, spec_.scenario.duration};
  EventCommands commands_{spec_, {scheduler_, occasions}};
  Machines machines_{spec_};
  Router router_{server_};
  ProgramMeter meter_{spec_, plan_};
  std::vector<HostState> hosts_;
  std::unique_ptr<Programs> programs_;
  Time end_ = spec_.drain_ends();
  std::uint32_t clients_ended_ = 0;
  bool is_cut_short_ = false;
};

}  // namespace

reports::Tally play_programs(const RunSpec& spec, const ProgramPlan& plan, const Hooks& hooks) {
  return ProgramRun(spec, plan, hooks).play();
}

}  // namespace squall::sim
