#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/live/live.hpp"

namespace squall::sim {
namespace {

class LiveRun {
 public:
  LiveRun(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
          const Hooks& hooks)
      : simulation_({scenario, protocol, seed},
                    {.observer = hooks.observer,
                     .carrier = [this](const Arrival& arrival) { return carry(arrival); }}),
        start_(scenario.earliest_start()),
        duration_(scenario.duration),
        isolator_(protocol.foreign.isolator),
        progress_(hooks.progress) {}

  reports::Tally run() {
    for (bool running = true; running;) {
      if (interrupted()) throw Interrupted();
      const Time next = simulation_.next_time();
      // With nothing scheduled, the run is over, unless a datagram is still inside the kernel.
      if (next <= now() || (next == never && (in_kernel_ == 0 || now() > last_carried_ + 100ms))) {
        if (isolator_ != nullptr) isolator_->give_sign_of_life(now().count());
        running = simulation_.step(now());
        sockets_.wait(0ns);
      } else {
        if (progress_)
          progress_(std::clamp(std::chrono::duration<double>(now()) / duration_, 0.0, 1.0));
        sockets_.wait(next == never ? never : next - start_);
      }
    }
    reports::Tally tally = simulation_.finish();
    tally.counters["stray_datagrams"] = strays_;
    tally.counters["lost_in_kernel"] = in_kernel_;
    return tally;
  }

 private:
  [[nodiscard]] Time now() const { return sockets_.now() + start_; }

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

  bool carry(const Arrival& arrival) {
    const Route& route = arrival.label.route;
    sockets_.send(socket_for(route.from), sockets_.address_of(socket_for(route.to)), arrival.bytes);
    ++in_kernel_;
    last_carried_ = now();
    return true;
  }

  void take(Address real_sender, Address to, Bytes bytes) {
    const auto sender = simulated_at_.find(real_sender);
    if (sender == simulated_at_.end()) {
      ++strays_;
      return;
    }
    --in_kernel_;
    const Direction direction = is_client_address(to) ? down : up;
    const std::uint32_t client = client_at(direction == up ? sender->second : to);
    simulation_.arrive(now(), {.label = {client, direction, Resend::no, {sender->second, to}},
                               .sent = now(),
                               .bytes = bytes});
  }

  Simulation simulation_;
  Time start_;
  Duration duration_;
  const Isolator* isolator_;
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
