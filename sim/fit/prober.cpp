#include "squall/sim/fit/prober.hpp"

#include <bit>
#include <nlohmann/json.hpp>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/network/network.hpp"
#include "squall/sim/scenario/link_keys.hpp"

namespace squall::sim {
namespace {

class Prober {
 public:
  explicit Prober(const BothWays<Path>& paths) : line_(network_.connect(paths, 0)) {}

  std::vector<Probe> ping(Duration interval, std::size_t count) && {
    probes_.reserve(count);
    for (Time next{}; probes_.size() < count; next += interval) {
      if (interrupted()) throw Interrupted();
      run_until(next);
      scheduler_.advance(next);
      probes_.push_back({.sent = next});
      send(up, std::bit_cast<Number>(probes_.size() - 1));
    }
    run_until(never);
    return std::move(probes_);
  }

 private:
  enum Owner : std::uint8_t { landing, stage };
  using Number = std::array<std::uint8_t, sizeof(std::size_t)>;

  void send(Direction direction, const Number& number) {
    network_.send(*line_, {.direction = direction}, number);
    forget_fates();
  }
  void forget_fates() {
    network_.take_settled([](const Datagram& /*datagram*/) {});
  }
  void run_until(Time end) {
    while (scheduler_.next_time() < end) {
      scheduler_.advance(scheduler_.next_time());
      const auto [owner, event] = scheduler_.take_event();
      if (owner == landing) {
        take(network_.land(event));
      } else {
        network_.wake(event);
        forget_fates();
      }
    }
  }
  void take(const Arrival& arrival) {
    Number number{};
    std::ranges::copy(arrival.bytes, number.begin());
    if (arrival.label.direction == up) {
      send(down, number);
    } else {
      Probe& probe = probes_[std::bit_cast<std::size_t>(number)];
      probe.round_trip = scheduler_.now() - probe.sent;
    }
  }

  Scheduler scheduler_{Time()};
  Network network_{{scheduler_, landing}, {scheduler_, stage}, {.seed = 1}};
  std::unique_ptr<Line> line_;
  std::vector<Probe> probes_;
};

}  // namespace

ProbeRuns ping_link(Json link, Duration interval, std::size_t count) {
  Reading reading;
  BothWays<Path> paths;
  declare_link(Value::to_read(link, reading, "link"), paths);
  ProbeRuns runs;
  runs.push_back(Prober(paths).ping(interval, count));
  return runs;
}

}  // namespace squall::sim
