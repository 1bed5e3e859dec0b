#include "squall/sim/live/proxy.hpp"

#include <fmt/format.h>

#include "squall/reports/table.hpp"
#include "squall/sim/scenario/per_client.hpp"
#include "squall/sim/system/interrupt.hpp"
#include "squall/sim/trace/trace.hpp"

namespace squall::sim {

Proxy::Proxy(const Scenario& scenario, const ProxyOptions& options)
    : scenario_(scenario),
      options_(options),
      front_(sockets_.listen(options.listen,
                             [this](Address from, Bytes bytes) {
                               if (clients_.contains(from) || admit(from)) take(from, up, bytes);
                             })),
      address_(sockets_.address_of(front_)),
      network_({scheduler_, landing}, {scheduler_, stage},
               {.seed = scenario.seed,
                .max_bytes = max_queued_bytes,
                .egress = scenario.server.egress,
                .egress_record_ends = scenario.duration}) {
  if (options.to.port == address_.port &&
      (options.to.host == address_.host || options.to.host == 0 ||
       (address_.host == 0 && options.to.host == loopback))) {
    throw BadInput("--to: is the proxy's own address, which would loop");
  }
  if (options.capture != nullptr) write_pcap_header(*options.capture);
}

void Proxy::run(Duration length, std::function<void()> on_unreachable) {
  while (sockets_.now() < length && !interrupted()) {
    const Time next = scheduler_.next_time();
    sockets_.wait(next == never ? length : std::min(length, origin_ + next));
    run_what_is_due();
    if (sockets_.unreachable() > 0 && on_unreachable) std::exchange(on_unreachable, {})();
  }
}

bool Proxy::admit(Address client) {
  if (clients_.size() >= options_.max_clients) {
    const auto idlest = std::ranges::min_element(
        clients_, {}, [](const auto& each) { return each.second.last_active; });
    if (sockets_.now() - idlest->second.last_active < idle_limit) {
      ++turned_away_;
      return false;
    }
    sockets_.close(idlest->second.upstream);
    clients_.erase(idlest);
  }
  // Clients fill the groups in the order they come, and then start again.
  const Group& group = scenario_.groups[group_of(scenario_, admitted_ % scenario_.clients())];
  try {
    const auto upstream = sockets_.connect(
        options_.to, [this, client](Address /*from*/, Bytes bytes) { take(client, down, bytes); });
    clients_.emplace(client, Client{upstream, network_.connect(group.link, admitted_)});
  } catch (const BadInput&) {
    ++turned_away_;
    return false;
  }
  ++admitted_;
  return true;
}

void Proxy::take(Address client, Direction direction, Bytes bytes) {
  Client& own = clients_.at(client);
  own.last_active = sockets_.now();
  origin_ = std::min(origin_, own.last_active);
  const Route route = direction == up ? Route{client, options_.to} : Route{options_.to, client};
  if (options_.capture != nullptr)
    write_pcap_packet(*options_.capture, std::chrono::system_clock::now().time_since_epoch(), route,
                      bytes);
  scheduler_.advance(own.last_active - origin_);
  network_.send(*own.line, {.direction = direction, .route = route}, bytes);
  count_fates();
}

void Proxy::run_what_is_due() {
  while (scheduler_.next_time() != never && origin_ + scheduler_.next_time() <= sockets_.now()) {
    scheduler_.advance(sockets_.now() - origin_);
    const auto [owner, number] = scheduler_.take_event();
    if (owner == landing) {
      forward(network_.land(number));
    } else {
      network_.wake(number);
      count_fates();
    }
  }
}

void Proxy::count_fates() {
  network_.take_settled([&](const Datagram& datagram) {
    const Fate& fate = datagram.fate;
    Counts& counts = counts_[datagram.label.direction];
    ++counts.received;
    counts.bytes += datagram.bytes.size();
    counts.duplicated += fate.copy_count > 1 ? 1 : 0;
    if (fate.drop != Drop::no) ++counts.dropped[fate.drop];
    for (const Copy& copy : fate.arrivals())
      counts.corrupted += copy.flipped_bit == Copy::intact ? 0 : 1;
  });
}

void Proxy::forward(const Arrival& arrival) {
  const Route& route = arrival.label.route;
  const Direction direction = arrival.label.direction;
  const auto client = clients_.find(direction == up ? route.from : route.to);
  if (client == clients_.end()) {
    ++counts_[direction].dropped[Drop::address];
    return;
  }
  ++counts_[direction].forwarded;
  sockets_.send(direction == up ? client->second.upstream : front_, route.to, arrival.bytes);
}

std::string Proxy::report() const {
  reports::Table table{"",
                       {{"direction"},
                        {"received", true},
                        {"bytes", true},
                        {"forwarded", true},
                        {"dropped", true},
                        {"duplicated", true},
                        {"corrupted", true},
                        {"drops by cause"}}};
  for (const Direction direction : {up, down}) {
    const Counts& counts = counts_[direction];
    std::uint64_t dropped = 0;
    std::vector<std::string> causes;
    for (const auto& [cause, count] : counts.dropped) {
      dropped += count;
      causes.push_back(fmt::format("{} {}", name_of(cause), count));
    }
    std::vector<std::string>& row = table.rows.emplace_back(1, direction == up ? "up" : "down");
    for (const std::uint64_t count : {counts.received, counts.bytes, counts.forwarded, dropped,
                                      counts.duplicated, counts.corrupted})
      row.push_back(std::to_string(count));
    row.push_back(fmt::format("{}", fmt::join(causes, ", ")));
  }
  return to_text(table) +
         fmt::format(
             "\nClients: {}. Datagrams from clients over the limit: {}; still queued: {}; that "
             "found the server unreachable: {}; that the system refused: {}.\n",
             admitted_, turned_away_, network_.in_flight(), sockets_.unreachable(),
             sockets_.failed_sends());
}

}  // namespace squall::sim
