#include "squall/sim/network/competition/competition.hpp"

#include "squall/sim/network/competition/download.hpp"
#include "squall/sim/network/competition/steady_stream.hpp"

namespace squall::sim {
namespace {

/// As if it had discovered the path's MTU.
std::size_t competing_packet_size(const Path& path) {
  constexpr std::size_t least = 128;
  std::size_t size = 1500;
  for (const Conditions& state : path.states()) size = std::min(size, state.mtu);
  return std::max(size, least);
}

std::size_t headers_for(const Competitor& plan) {
  return ip_header_size + (plan.type == Competitor::Type::tcp ? 0 : udp_header_size);
}

}  // namespace

void Competition::join(const BothWays<Path>& paths, Line& line, std::uint32_t client) {
  for (const Direction direction : {up, down}) {
    if (paths[direction].competing.empty()) continue;
    const std::size_t size = competing_packet_size(paths[direction]);
    Random random = random_.numbered(client).numbered(direction);
    for (const Competitor& plan : paths[direction].competing) {
      for (std::uint32_t i = 0; i < plan.count; ++i) {
        Rival& rival = *rivals_.emplace_back(std::make_unique<Rival>(
            Rival{plan, line, client, direction, size, Random(random.bits())}));
        rival.lag = Duration(rival.random.between(0, tcp::jiffy.count()));
        schedule(static_cast<std::uint32_t>(rivals_.size() - 1));
      }
    }
  }
}

void Competition::leave(const Line& line) {
  for (std::unique_ptr<Rival>& rival : rivals_) {
    if (rival && &rival->line == &line) rival.reset();
  }
}

void Competition::wake(std::uint32_t event) {
  Rival* const rival = rivals_[event].get();
  const Time now = wakings_.now();
  if (rival == nullptr || now < rival->wakes) return;
  rival->wakes = never;
  if (now >= rival->changes) start_or_stop(*rival);
  for (const Direction sends : {up, down}) {
    if (!rival->ends[sends]) continue;
    rival->ends[sends]->tick(now, outbox_);
    carry_output(event, sends);
  }
  schedule(event);
}

/// Each period is a new connection, which is cut off at its end.
void Competition::start_or_stop(Rival& rival) {
  const Time now = wakings_.now();
  const auto [is_on, changes] = rival.plan.period.state_at(now - rival.lag);
  rival.changes = changes == never ? never : changes + rival.lag;
  rival.ends = {};
  ++rival.connection;
  if (!is_on) return;

  const std::size_t payload = rival.packet_size - headers_for(rival.plan);
  const Address both{0, rival.connection};
  const Placement placement{.route = {both, both}};
  auto& sender = rival.ends[rival.direction];
  if (rival.plan.type == Competitor::Type::tcp) {
    const tcp::Options options{.mtu = payload};
    sender = std::make_unique<Download>(options, placement);
    rival.ends[opposite(rival.direction)] = std::make_unique<tcp::TcpTransport>(options, placement);
  } else {
    const Duration interval(1 + rival.packet_size * 8'000'000'000 / rival.plan.bits_per_second);
    sender = std::make_unique<SteadyStream>(
        payload, interval, now + Duration(rival.random.between(0, interval.count())));
  }
}

void Competition::land(std::uint32_t landing) {
  const std::uint32_t index = network_.about_to_land(landing).competitor - 1;
  const Arrival arrival = network_.land(landing);
  Rival* const rival = rivals_[index].get();
  if (rival == nullptr) return;
  if (rival->plan.type == Competitor::Type::constant) count_delivery(*rival, arrival.bytes.size());
  const Direction sends = opposite(arrival.label.direction);
  if (!rival->ends[sends] || arrival.label.route.to.port != rival->connection) return;
  rival->ends[sends]->receive(wakings_.now(), arrival.label.route, arrival.bytes, outbox_);
  carry_output(index, sends);
  schedule(index);
}

void Competition::carry_output(std::uint32_t index, Direction sends) {
  Rival& rival = *rivals_[index];
  const Address both{0, rival.connection};
  for (const Outbox::Datagram& datagram : outbox_.datagrams()) {
    network_.send_competing(rival.line, {.direction = sends, .route = {both, both}}, index + 1,
                            outbox_.bytes(datagram), headers_for(rival.plan));
  }
  for (const Outbox::Delivery& delivery : outbox_.deliveries())
    count_delivery(rival, delivery.size);
  outbox_.clear();
}

void Competition::count_delivery(Rival& rival, std::size_t bytes) {
  if (wakings_.now() >= counts_until_) return;
  rival.delivered_bytes += bytes;
  delivered_bytes_ += bytes;
}

/// An event cannot be taken back, so one that comes too early only schedules the next.
void Competition::schedule(std::uint32_t index) {
  Rival& rival = *rivals_[index];
  Time due = rival.changes;
  for (const auto& end : rival.ends) due = end ? std::min(due, end->next_wake()) : due;
  if (due >= rival.wakes) return;
  rival.wakes = std::max(due, wakings_.now());
  wakings_.schedule(rival.wakes, index);
}

}  // namespace squall::sim
