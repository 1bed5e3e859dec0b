#include <fmt/format.h>

#include "squall/sim/live/lone_end.hpp"
#include "squall/sim/system/interrupt.hpp"

namespace squall::sim {
namespace {

class EchoClient {
 public:
  EchoClient(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed, Address server)
      : scenario_(scenario),
        has_channels_(protocol.channels > 0),
        server_(server),
        end_(scenario, protocol, seed) {
    end_.socket =
        end_.network.connect(server, [this](Address from, Bytes bytes) { receive(from, bytes); });
    route_ = {end_.network.address_of(end_.socket), server};
    transport_ = protocol.make({Role::client, route_, route_.from.port, end_.tick});
    Promises promises = transport_->promises();
    // A peer may cut or join what it sends back, as kcp-go does.
    promises.byte_stream = std::ranges::count(promises.by_reliability, Promise()) == 4;
    for (std::uint32_t channel = 0; channel <= protocol.channels; ++channel)
      ledgers_.emplace_back(scramble(channel + 1), promises);
    for (const Flow& flow : scenario.flows) sources_.emplace_back(flow, seed, 0);
  }

  reports::Tally run() {
    constexpr Duration longest_silence = 5s;
    for (Time now{}; now < scenario_.duration + scenario_.drain &&
                     (now < scenario_.duration || outstanding_ > 0);
         now = end_.network.now()) {
      if (interrupted()) throw Interrupted();
      if (!answered_ && now > first_sent_ + longest_silence) break;
      end_.meter.advance(now, outstanding_);
      if (end_.take_tick()) transport_->tick(now, end_.outbox);
      const Time next_message = send_what_is_due(now);
      flush();
      end_.network.wait(std::min(end_.next_tick, next_message));
    }
    if (!answered_) {
      throw BadInput(fmt::format("no answer from {}{}", to_string(server_),
                                 end_.network.unreachable() > 0
                                     ? ": nothing listens there"
                                     : "; is it a server for this transport?"));
    }
    for (const Ledger& ledger : ledgers_) {
      if (const Entry* missing = ledger.first_missing())
        violate("delivery", *missing, "had not come back when the drain ended");
    }
    end_.add_counters(*transport_);
    end_.meter.tally().groups[0].sessions = {1, 1, 0};
    return end_.meter.finish();
  }

 private:
  /// Returns when the next message is due.
  Time send_what_is_due(Time now) {
    Time next = never;
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      Source& source = sources_[index];
      const auto is_wanted = [&] {
        return scenario_.flows[index].direction == up && source.next().at < scenario_.duration;
      };
      while (is_wanted() && source.next().at <= now &&
             send(now, {.created = source.next().at,
                        .size = source.next().size,
                        .flow = static_cast<std::uint8_t>(index)})) {
        source.advance();
      }
      if (is_wanted() && source.next().at > now) next = std::min(next, source.next().at);
    }
    return next;
  }

  bool send(Time now, const Entry& entry) {
    const Flow& flow = scenario_.flows[entry.flow];
    const std::uint32_t channel = has_channels_ ? flow.channel : 0;
    first_sent_ = std::min(first_sent_, now);
    const Message message{ledgers_[channel].compose(flow.reliability, entry, scratch_),
                          flow.reliability, channel};
    const bool has_room = outstanding_ * entry.size < Simulation::max_held_bytes;
    const SendResult result =
        has_room ? transport_->send(now, message, end_.outbox) : SendResult::refused;
    if (result == SendResult::not_ready) return false;
    reports::Messages& messages = end_.meter.messages(player_, entry.flow);
    ++messages.sent;
    if (result == SendResult::refused) {
      ++messages.refused;
    } else if (ledgers_[channel].record(flow.reliability, entry).awaited) {
      ++outstanding_;
    }
    return true;
  }

  void receive(Address from, Bytes bytes) {
    answered_ = true;
    end_.count(bytes.size());
    transport_->receive(end_.network.now(), {from, route_.from}, bytes, end_.outbox);
    flush();
  }

  void flush() {
    end_.flush([&](const Outbox::Delivery& delivery, Bytes bytes) {
      while (!bytes.empty()) judge(ledgers_.at(delivery.channel).judge(bytes, never));
    });
  }

  void judge(const Verdict& verdict) {
    if (verdict.kind == Verdict::Kind::nothing_yet) return;
    outstanding_ -= verdict.entry.awaited ? 1 : 0;
    if (verdict.kind == Verdict::Kind::delivered) {
      end_.meter.delivered(end_.network.now(), verdict.entry, player_);
      return;
    }
    const Fault& fault = fault_of(verdict.kind);
    ++(end_.meter.messages(player_,
                           std::min<std::size_t>(verdict.entry.flow, sources_.size() - 1)).*
       fault.count);
    if (verdict.breaks_promise) violate(fault.property, verdict.entry, fault.deed);
  }

  void violate(const char* property, const Entry& entry, const char* deed) {
    end_.meter.tally().add(
        {.property = property,
         .time_ns = end_.network.now().count(),
         .detail = fmt::format("message {} ({} bytes) {}", entry.number, entry.size, deed)});
  }

  const Scenario& scenario_;
  bool has_channels_;
  Address server_;
  LoneEnd end_;
  Route route_;
  std::unique_ptr<Transport> transport_;
  std::vector<Ledger> ledgers_;
  std::vector<Source> sources_;
  reports::Player player_;
  Buffer scratch_;
  std::uint64_t outstanding_ = 0;
  Time first_sent_ = never / 2;
  bool answered_ = false;
};

}  // namespace

reports::Tally run_echo_client(const Scenario& scenario, const Protocol& protocol,
                               std::uint64_t seed, Address server) {
  return EchoClient(scenario, protocol, seed, server).run();
}

}  // namespace squall::sim
