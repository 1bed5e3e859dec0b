#include "squall/sim/live/proxy.hpp"

#include <fmt/format.h>

#include "squall/reports/table.hpp"
#include "squall/sim/system/interrupt.hpp"
#include "squall/sim/trace/trace.hpp"

namespace squall::sim {
namespace {

constexpr std::size_t udp_headers = ip_header_size + udp_header_size;
constexpr std::size_t queue_bookkeeping = 128;

}  // namespace

Proxy::Proxy(const Scenario& scenario, const ProxyOptions& options)
    : scenario_(scenario),
      options_(options),
      front_(sockets_.listen(options.listen,
                             [this](Address from, Bytes bytes) {
                               if (clients_.contains(from) || admit(from)) take(from, up, bytes);
                             })),
      address_(sockets_.address_of(front_)) {
  if (options.to.port == address_.port &&
      (options.to.host == address_.host || options.to.host == 0 ||
       (address_.host == 0 && options.to.host == loopback))) {
    throw BadInput("--to: is the proxy's own address, which would loop");
  }
  if (scenario.server.egress) egress_.emplace(*scenario.server.egress, scenario.duration);
  if (options.capture != nullptr) write_pcap_header(*options.capture);
}

void Proxy::run(Duration length, std::function<void()> on_unreachable) {
  while (sockets_.now() < length && !interrupted()) {
    sockets_.wait(queue_.empty() ? length : std::min(length, origin_ + queue_.begin()->first));
    while (!queue_.empty() && origin_ + queue_.begin()->first <= sockets_.now())
      forward(queue_.extract(queue_.begin()).mapped());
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
  auto group = scenario_.groups.begin();
  for (std::uint32_t place = admitted_ % scenario_.clients(); place >= group->count; ++group)
    place -= group->count;
  const auto link = [&](Direction direction) {
    return Link(group->link[direction], scenario_.seed, admitted_, direction);
  };
  try {
    const auto upstream = sockets_.connect(
        options_.to, [this, client](Address /*from*/, Bytes bytes) { take(client, down, bytes); });
    clients_.emplace(client, Client{upstream, {link(up), link(down)}});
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
  if (options_.capture != nullptr) {
    const Route route{client, options_.to};
    write_pcap_packet(*options_.capture, std::chrono::system_clock::now().time_since_epoch(),
                      direction == up ? route : route.reversed(), bytes);
  }
  const Fate fate = decide(own.links[direction], direction, bytes.size());
  Counts& counts = counts_[direction];
  ++counts.received;
  counts.bytes += bytes.size();
  counts.duplicated += fate.copy_count > 1 ? 1 : 0;
  if (fate.drop != Drop::no) ++counts.dropped[fate.drop];
  for (const Copy& copy : fate.arrivals()) {
    copy.damage(
        queue_.emplace(copy.arrives, Queued{client, direction, {bytes.begin(), bytes.end()}})
            ->second.bytes);
    counts.corrupted += copy.flipped_bit == Copy::intact ? 0 : 1;
    queued_bytes_ += bytes.size() + queue_bookkeeping;
  }
}

Fate Proxy::decide(Link& link, Direction direction, std::size_t size) {
  if (queued_bytes_ > max_queued_bytes) return link.skip(Drop::queue);
  const Time now = sockets_.now() - origin_;
  const auto leaves = direction == down && egress_ ? egress_->pass(now, size + udp_headers) : now;
  return leaves ? link.carry(*leaves, size, udp_headers) : link.skip(Drop::egress);
}

void Proxy::forward(const Queued& queued) {
  queued_bytes_ -= queued.bytes.size() + queue_bookkeeping;
  const auto client = clients_.find(queued.client);
  if (client == clients_.end()) {
    ++counts_[queued.direction].dropped[Drop::address];
    return;
  }
  ++counts_[queued.direction].forwarded;
  sockets_.send(queued.direction == up ? client->second.upstream : front_,
                queued.direction == up ? options_.to : queued.client, queued.bytes);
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
             admitted_, turned_away_, queue_.size(), sockets_.unreachable(),
             sockets_.failed_sends());
}

}  // namespace squall::sim
