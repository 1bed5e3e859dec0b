#include "squall/sim/live/live.hpp"
#include "squall/sim/system/interrupt.hpp"

namespace squall::sim {
namespace {

class LiveRun {
 public:
  LiveRun(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
          const Hooks& hooks)
      : simulation_(scenario, protocol, seed,
                    {.observer = hooks.observer,
                     .carrier = [this](const Flight& flight) { carry(flight); }}),
        duration_(scenario.duration),
        progress_(hooks.progress) {}

  reports::Tally run() {
    for (bool running = true; running;) {
      if (interrupted()) throw Interrupted();
      const Time next = simulation_.next_time();
      // With nothing scheduled, the run is over, unless a datagram is still inside the kernel.
      if (next <= now() || (next == never && (in_kernel_ == 0 || now() > last_carried_ + 100ms))) {
        running = simulation_.step(now());
        sockets_.wait(0ns);
      } else {
        if (progress_)
          progress_(std::clamp(std::chrono::duration<double>(now()) / duration_, 0.0, 1.0));
        sockets_.wait(next == never ? never : next + lead);
      }
    }
    reports::Tally tally = simulation_.finish();
    tally.counters["stray_datagrams"] = strays_;
    tally.counters["lost_in_kernel"] = in_kernel_;
    return tally;
  }

 private:
  /// Hosts start in the second before time 0.
  static constexpr Duration lead = 1s;
  [[nodiscard]] Time now() const { return sockets_.now() - lead; }

  Sockets::Socket socket_for(Address simulated) {
    const auto [found, is_new] = socket_at_.emplace(simulated, 0);
    if (is_new) {
      found->second = sockets_.listen({loopback, 0}, [this, simulated](Address from, Bytes bytes) {
        take(from, simulated, bytes);
      });
      simulated_at_[sockets_.address_of(found->second)] = simulated;
    }
    return found->second;
  }

  void carry(const Flight& flight) {
    sockets_.send(socket_for(flight.route.from), sockets_.address_of(socket_for(flight.route.to)),
                  flight.bytes);
    ++in_kernel_;
    last_carried_ = now();
  }

  void take(Address real_sender, Address to, Bytes bytes) {
    const auto sender = simulated_at_.find(real_sender);
    if (sender == simulated_at_.end()) {
      ++strays_;
      return;
    }
    --in_kernel_;
    const Direction direction = is_client_address(to) ? down : up;
    simulation_.arrive(now(), {{sender->second, to},
                               now(),
                               0,
                               client_at(direction == up ? sender->second : to),
                               direction,
                               {bytes.begin(), bytes.end()}});
  }

  Simulation simulation_;
  Duration duration_;
  std::function<void(double)> progress_;
  Sockets sockets_;
  std::map<Address, Sockets::Socket> socket_at_;
  std::map<Address, Address> simulated_at_;
  std::uint64_t in_kernel_ = 0;
  std::uint64_t strays_ = 0;
  Time last_carried_{};
};

}  // namespace

reports::Tally run_live(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                        const Hooks& hooks) {
  return LiveRun(scenario, protocol, seed, hooks).run();
}

}  // namespace squall::sim
