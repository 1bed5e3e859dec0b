#include "squall/sim/plugin/guest_boundary.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/isolator.hpp"

namespace squall::sim {
namespace {

/// More output than this from one call is a loop that would take all memory.
constexpr std::size_t max_call_output_mib = 1024;
constexpr std::size_t max_guest_counters = 64;

std::uint32_t guest_number(std::int64_t stated, const char* what) {
  if (!std::in_range<std::uint32_t>(stated))
    throw ForeignFault{fmt::format("named {} {}, which cannot exist", what, stated)};
  return static_cast<std::uint32_t>(stated);
}

}  // namespace

GuestBoundary::GuestBoundary(const Placement& placement, const GuestEnd& end,
                             std::uint32_t channels, bool has_shared_server)
    : placement_(placement),
      clock_start_(end.clock_start * 1ms / placement.tick * placement.tick),
      channels_(channels),
      is_shared_server_(has_shared_server && placement.role == Role::server) {}

squall_setup2 GuestBoundary::setup() const {
  return {.is_server = placement_.role == Role::server ? 1 : 0,
          .client = placement_.peer,
          .channels = std::max(channels_, 1U),
          .now = clock(0ns),
          .tick = placement_.tick.count(),
          .seed = placement_.seed >> 1U,
          .options = nullptr,
          .option_count = 0};
}

squall_message GuestBoundary::message(const Message& message) const {
  return {message.bytes.data(), message.bytes.size(),
          is_shared_server_ ? message.peer : placement_.peer, std::max(message.channel, 1U) - 1,
          static_cast<std::int32_t>(message.reliability)};
}

std::uint64_t GuestBoundary::sender_of(const Route& route) {
  return *senders_.insert(std::uint64_t{route.from.host} << 16U | route.from.port).first;
}

std::optional<std::int32_t> GuestBoundary::command(const Command& command) const {
  const auto known = std::ranges::find(guest_commands, command.kind);
  if (placement_.role == Role::server || known == guest_commands.end()) return std::nullopt;
  return static_cast<std::int32_t>(known - guest_commands.begin());
}

squall_promises GuestBoundary::usual_promises() {
  constexpr std::uint32_t all = SQUALL_ARRIVES | SQUALL_ONCE | SQUALL_IN_ORDER | SQUALL_INTACT;
  return {{all, all, all, all}, 0, 1472, SQUALL_NEVER, Promises().patience.count()};
}

Promises GuestBoundary::promises(const squall_promises& stated) const {
  Promises promises{.mtu = stated.mtu,
                    .channels = channels_,
                    .byte_stream = (stated.traits & SQUALL_BYTE_STREAM) != 0,
                    .detects_damage = (stated.traits & SQUALL_DETECTS_DAMAGE) != 0,
                    .keepalive = (stated.traits & SQUALL_KEEPALIVE) != 0,
                    .timeout = Duration(std::max<std::int64_t>(stated.timeout, 0)),
                    .patience = std::clamp<Duration>(Duration(stated.patience), 1s, 24h),
                    .packet_timeout = (stated.traits & SQUALL_PACKET_TIMEOUT) != 0};
  std::ranges::transform(
      stated.by_reliability, promises.by_reliability.begin(), [](std::uint32_t bits) {
        return Promise{(bits & SQUALL_ARRIVES) != 0, (bits & SQUALL_ONCE) != 0,
                       (bits & SQUALL_IN_ORDER) != 0, (bits & SQUALL_INTACT) != 0};
      });
  return promises;
}

Time GuestBoundary::wake(std::int64_t stated) const {
  return Time(stated) > never / 2 ? never : std::max(Time(stated), clock_start_) - clock_start_;
}

SendResult GuestBoundary::send_result(std::int64_t stated) {
  return stated == SQUALL_ACCEPTED || stated == SQUALL_NOT_READY ? static_cast<SendResult>(stated)
                                                                 : SendResult::refused;
}

void GuestBoundary::post(std::uint64_t to, Bytes datagram, bool is_resend, Outbox& out) {
  charge(datagram.size());
  Route route = placement_.route;
  if (to == SQUALL_PEER && is_shared_server_)
    throw ForeignFault{"posted to address 0, but a shared server has no one peer"};
  if (to != SQUALL_PEER) {
    if (!senders_.contains(to))
      throw ForeignFault{fmt::format("posted to address {}, from which it has had nothing", to)};
    route.to = {static_cast<std::uint32_t>(to >> 16U), static_cast<std::uint16_t>(to)};
  }
  out.write(datagram);
  out.post(route, is_resend ? Resend::timeout : Resend::no);
}

void GuestBoundary::deliver(std::int64_t client, std::int64_t channel, Bytes message, Outbox& out) {
  charge(message.size());
  if (channel < 0 || channel >= std::max(channels_, 1U))
    throw ForeignFault{fmt::format("delivered on channel {}, but its last is {}", channel,
                                   std::max(channels_, 1U) - 1)};
  out.deliver(message, guest_number(client, "client"),
              static_cast<std::uint32_t>(channel) + (channels_ > 0 ? 1 : 0));
}

void GuestBoundary::notify(std::int64_t client, std::int64_t notice, std::int64_t session,
                           Outbox& out) {
  charge(0);
  if (notice < SQUALL_OPENED || notice > SQUALL_TIMED_OUT)
    throw ForeignFault{fmt::format("gave notice {}, which does not exist", notice)};
  out.notify({static_cast<Notice::Kind>(notice), guest_number(client, "client"),
              guest_number(session, "session")});
}

void GuestBoundary::count(std::string_view name, std::uint64_t value) {
  charge(0);
  auto counter = counters_.find(name);
  if (counter == counters_.end()) {
    if (name.empty() || name.size() > 64 ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string_view::npos)
      throw ForeignFault{fmt::format("named a counter {}; use up to 64 of a to z, digits and _",
                                     quote(name.substr(0, 100)))};
    if (counters_.size() == max_guest_counters)
      throw ForeignFault{fmt::format("has more counters than the limit of {}", max_guest_counters)};
    counter = counters_.emplace(name, 0).first;
  }
  if (!std::in_range<std::int64_t>(value))
    throw ForeignFault{fmt::format("gave counter {} a negative value", name)};
  counter->second = value;
}

Counters GuestBoundary::counters() const {
  Counters all;
  for (const auto& [name, value] : counters_) all.push_back({name, value});
  return all;
}

void GuestBoundary::charge(std::size_t bytes) {
  constexpr std::size_t limit = max_call_output_mib << 20U;
  constexpr std::size_t bookkeeping = 64;
  output_bytes_ += std::min(bytes, limit) + bookkeeping;
  if (output_bytes_ > limit)
    throw ForeignFault{fmt::format("put out more than {} MiB in one call", max_call_output_mib)};
}

}  // namespace squall::sim
