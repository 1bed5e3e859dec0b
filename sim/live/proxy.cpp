#include "squall/sim/live/proxy.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/engine/trace/trace.hpp"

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
                .egress_record_ends = scenario.duration}),
      competition_(network_, {scheduler_, competitor}, scenario.seed, never),
      stand_ins_(scenario),
      server_inbox_(stand_ins_.machine(0, down), 0ns) {
  if (options.to.port == address_.port &&
      (options.to.host == address_.host || options.to.host == 0 ||
       (address_.host == 0 && options.to.host == loopback))) {
    throw BadInput("--to: is the proxy's own address, which would loop");
  }
  if (options.capture != nullptr) write_pcap_header(*options.capture);
  if (!stand_ins_.ever_stall()) return;
  for (const Direction direction : {up, down}) network_.share(direction, stand_ins_);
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
  if (clients_.size() >= options_.max_clients && !evict_idlest()) {
    ++turned_away_;
    return false;
  }
  // Clients fill the groups in the order they come, and then start again.
  const std::uint32_t role = admitted_ % scenario_.clients();
  const BothWays<Path>& paths = group_with(scenario_, role).link;
  try {
    const auto upstream = sockets_.connect(
        options_.to, [this, client](Address /*from*/, Bytes bytes) { take(client, down, bytes); });
    clients_.emplace(client, Client{upstream, role, network_.connect(paths, admitted_),
                                    Inbox(stand_ins_.machine(role, up), 0ns)});
  } catch (const BadInput&) {
    ++turned_away_;
    return false;
  }
  competition_.join(paths, *clients_.at(client).line, admitted_++);
  return true;
}

bool Proxy::evict_idlest() {
  const auto idlest = std::ranges::min_element(
      clients_, {}, [](const auto& each) { return each.second.last_active; });
  Client& client = idlest->second;
  if (sockets_.now() - client.last_active < idle_limit) return false;
  sockets_.close(client.upstream);
  competition_.leave(*client.line);
  retired_.push_back(std::move(client.line));
  std::erase_if(retired_, [](const auto& line) { return !line->is_busy(); });
  clients_.erase(idlest);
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
  network_.send(*own.line, {.client = own.role, .direction = direction, .route = route}, bytes);
  count_fates();
}

/// What falls due meanwhile waits for the next call, so that the sockets get their turn.
void Proxy::run_what_is_due() {
  if (origin_ == never) return;
  const Time until = sockets_.now() - origin_;
  while (scheduler_.next_time() <= until) {
    scheduler_.advance(sockets_.now() - origin_);
    const auto [owner, number] = scheduler_.take_event();
    if (owner == stage) {
      network_.wake(number);
    } else if (owner == competitor) {
      competition_.wake(number);
    } else if (network_.about_to_land(number).competitor != 0) {
      competition_.land(number);
    } else {
      land(number, owner == reading);
    }
    count_fates();
  }
}

void Proxy::count_fates() {
  network_.take_settled(
      [&](const Datagram& datagram) { passages_[datagram.label.direction].settled(datagram); });
}

void Proxy::land(std::uint32_t event, bool has_waited) {
  const Datagram& datagram = network_.about_to_land(event);
  const Direction direction = datagram.label.direction;
  const Route route = datagram.label.route;
  const auto client = clients_.find(direction == up ? route.from : route.to);
  Drop drop = client == clients_.end() ? Drop::address : Drop::no;
  if (drop == Drop::no && !has_waited) {
    Inbox& inbox = direction == up ? server_inbox_ : client->second.inbox;
    if (const auto read = inbox.admit(scheduler_.now(), datagram.bytes.size())) {
      Scheduler::Port(scheduler_, reading).schedule(*read, event);
      return;
    }
    drop = Drop::socket;
  }
  const Arrival arrival = network_.land(event);
  if (drop != Drop::no) {
    ++passages_[direction].dropped[drop];
    return;
  }
  passages_[direction].delay.record(
      static_cast<std::uint64_t>((scheduler_.now() - arrival.sent).count()));
  sockets_.send(direction == up ? client->second.upstream : front_, route.to, arrival.bytes);
}

std::string Proxy::report() const {
  std::string text = to_text(passages_);
  if (const std::uint64_t bytes = competition_.delivered_bytes(); bytes > 0) {
    text += fmt::format(
        "\nCompeting flows got {:.0f} kbit/s in all.\n",
        static_cast<double>(bytes) * 8e6 / static_cast<double>(scheduler_.now().count()));
  }
  return text +
         fmt::format(
             "\nClients: {}. Datagrams from clients over the limit: {}; still queued: {}; that "
             "found the server unreachable: {}; that the system refused: {}.\n",
             admitted_, turned_away_, network_.in_flight(), sockets_.unreachable(),
             sockets_.failed_sends());
}

std::string Proxy::report_as_json() const {
  return reports::pretty({{"up", to_json(passages_[up])},
                          {"down", to_json(passages_[down])},
                          {"clients", admitted_},
                          {"over_the_limit", turned_away_},
                          {"still_queued", network_.in_flight()},
                          {"unreachable", sockets_.unreachable()},
                          {"refused_by_system", sockets_.failed_sends()},
                          {"competing_bytes", competition_.delivered_bytes()}});
}

}  // namespace squall::sim
