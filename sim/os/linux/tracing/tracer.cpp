#include "squall/sim/os/linux/tracing/tracer.hpp"

#include <algorithm>
#include <csignal>

#include "squall/sim/os/linux/system_call.hpp"
#include "squall/sim/os/linux/tracing/call_table.hpp"
#include "squall/sim/os/linux/tracing/core_file.hpp"
#include "squall/sim/os/linux/tracing/file_calls.hpp"
#include "squall/sim/os/linux/tracing/instructions.hpp"
#include "squall/sim/os/linux/tracing/launch.hpp"
#include "squall/sim/os/linux/tracing/lifecycle.hpp"
#include "squall/sim/os/linux/tracing/private_files.hpp"
#include "squall/sim/os/linux/tracing/turn.hpp"

namespace squall::sim::tracing {
namespace {

Descriptor listen_locally() {
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr any_name{AF_UNIX, {}};
  check_call(bind(listener.get(), &any_name, sizeof any_name.sa_family) == 0 &&
                 listen(listener.get(), 1) == 0,
             "listen");
  return listener;
}

/// All hosts' clocks agree, as on one computer, and each seed begins at another time.
void set_clocks(ClockPage& clock, const ProgramSetup& setup) {
  const Duration later(Random(setup.seed).named("clocks").below(Duration(1h).count()));
  clock.offsets.fill(1000s + later);
  for (const clockid_t of_date :
       {CLOCK_REALTIME, CLOCK_REALTIME_COARSE, CLOCK_REALTIME_ALARM, CLOCK_TAI})
    clock.offsets.at(static_cast<std::size_t>(of_date)) = setup.date + 12h + later;
  // A program may wait for its own work to take time.
  clock.offsets[CLOCK_PROCESS_CPUTIME_ID] = clock.offsets[CLOCK_THREAD_CPUTIME_ID] = 1s;
}

class Tracer final : public Programs {
 public:
  Tracer(ProgramWorld& world, const ProgramSetup& setup)
      : shared_directories_(make_files_private(setup.directories)),
        facilities_{.world = world,
                    .stops = Stops(setup.hang_after),
                    .clock = make_clock_page(),
                    .terminal = launcher_.terminal(),
                    .doorbell_maker = listen_locally()},
        hosts_(setup.hosts),
        hang_after_(setup.hang_after) {
    set_clocks(facilities_.clock, setup);
    for (std::uint32_t number = 0; number < setup.hosts; ++number) {
      hosts_[number].number = number;
      hosts_[number].random = Random(setup.seed).named("program").numbered(number);
    }
    call_filter();
    std::signal(SIGPIPE, SIG_IGN);
    match_modes_of_programs();
  }

  void start(std::uint32_t number, const ProgramStart& start) override {
    GuestHost& host = hosts_[number];
    host.socket_buffer = start.socket_buffer;
    host.first_process = launcher_.launch(start, facilities_.stops);
    Lifecycle(facilities_, host).add_process(host.first_process);
    if (std::ranges::count(shared_directories_, start.directory) > 0)
      facilities_.world.warn(number, Oddity::files_shared,
                             "could not be given a private view of its directory");
  }

  Time run(std::uint32_t number, Time now) override {
    GuestHost& host = hosts_[number];
    if (now < host.busy_until) return host.busy_until;
    host.advance_to(now);
    try {
      for (host.wake_due(); !host.ready.empty() && now >= host.busy_until;) {
        Thread& thread = *host.ready.front();
        host.ready.pop_front();
        give_turn(facilities_, host, thread);
        if (host.ready.empty()) host.wake_due();
      }
    } catch (const Unresponsive&) {
      report_hang(host);
      return never;
    }
    if (now < host.busy_until) return host.busy_until;
    const Time next = host.next_wake();
    if (next == never) look_for_deadlock(host);
    return next;
  }

  bool listens(std::uint32_t number, const SocketAddress& at) override {
    return hosts_[number].socket_for(at, nullptr) != nullptr;
  }

  Landing deliver(std::uint32_t number, const SocketAddress& from, const SocketAddress& to,
                  Bytes bytes, Time now) override {
    GuestHost& host = hosts_[number];
    UdpSocket* const socket = host.socket_for(to, &from);
    if (socket == nullptr) return Landing::no_listener;
    if (!socket->admit({from, to, now, {bytes.begin(), bytes.end()}})) return Landing::socket_full;
    host.for_each_thread([&](Thread& thread) { thread.nap_ends = now; });
    return Landing::queued;
  }

  void flush(std::uint32_t number) override {
    facilities_.running = nullptr;
    for (Process& process : hosts_[number].processes)
      flush_lines(facilities_.world, hosts_[number], process);
  }

  std::string core_file() override {
    if (facilities_.running == nullptr) return "";
    std::error_code gone;
    const std::string program = std::filesystem::read_symlink(
        "/proc/" + std::to_string(facilities_.running->id) + "/exe", gone);
    return gone ? "" : program + '\0' + core_file_of(*facilities_.running);
  }

 private:
  void report_hang(const GuestHost& host) {
    Thread* const thread = facilities_.running;
    const std::string deed = thread == nullptr
                                 ? "has a process that will not end"
                                 : tell_of_hang(facilities_.stops, *thread, hang_after_);
    if (thread != nullptr) flush_lines(facilities_.world, host, thread->process);
    facilities_.world.fail(host.number, ForeignFault(deed, true));
  }

  void look_for_deadlock(GuestHost& host) {
    bool all_wait_for_locks = !host.processes.empty();
    host.for_each_thread([&](const Thread& thread) {
      all_wait_for_locks = all_wait_for_locks && thread.wait.futex != 0;
    });
    if (all_wait_for_locks)
      facilities_.world.warn(host.number, Oddity::deadlock,
                             "had every thread waiting in futex, with no timeout");
  }

  std::vector<std::filesystem::path> shared_directories_;
  Launcher launcher_;
  Facilities facilities_;
  std::vector<GuestHost> hosts_;
  Duration hang_after_;
};

}  // namespace

std::unique_ptr<Programs> trace_programs(ProgramWorld& world, const ProgramSetup& setup) {
  return std::make_unique<Tracer>(world, setup);
}

}  // namespace squall::sim::tracing
