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
    sessions() = {1, 1, 0};
  }

  reports::Tally run() {
    constexpr Duration longest_silence = 5s;
    for (Time now{}; now < scenario_.duration + scenario_.drain && !over_ &&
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
    count_the_rest();
    end_.add_counters(*transport_);
    if (sessions().rejected == 0) end_.meter.tally().worst.push_back(player_);
    return end_.meter.finish();
  }

 private:
  reports::Sessions& sessions() { return end_.meter.tally().groups[0].sessions; }

  void count_sent(std::size_t flow) {
    ++player_.sent;
    ++end_.meter.messages(player_, flow).sent;
  }

  void count_the_rest() {
    for (const Ledger& ledger : ledgers_) {
      if (const Entry* missing = ledger.first_missing())
        violate("delivery", *missing, "had not come back when the drain ended");
      ledger.for_each_outstanding([&](const Entry& entry) {
        entry.awaited ? end_.meter.late(entry, player_) : end_.meter.lost(entry, player_, false);
      });
    }
    for (std::size_t flow = 0; flow < sources_.size(); ++flow) {
      for (Source& source = sources_[flow]; is_wanted(flow); source.advance()) {
        count_sent(flow);
        over_ ? end_.meter.refused(next_entry(flow), player_, false)
              : end_.meter.late(next_entry(flow), player_);
      }
    }
  }

  [[nodiscard]] bool is_wanted(std::size_t flow) const {
    return scenario_.flows[flow].direction == up && sources_[flow].next().at < scenario_.duration;
  }
  [[nodiscard]] Entry next_entry(std::size_t flow) const {
    const Creation& next = sources_[flow].next();
    return {.created = next.at, .size = next.size, .flow = static_cast<std::uint8_t>(flow)};
  }

  /// Returns when the next message is due.
  Time send_what_is_due(Time now) {
    Time next = never;
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      Source& source = sources_[index];
      while (is_wanted(index) && source.next().at <= now && send(now, next_entry(index)))
        source.advance();
      if (is_wanted(index) && source.next().at > now) next = std::min(next, source.next().at);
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
    count_sent(entry.flow);
    if (result == SendResult::refused) {
      end_.meter.refused(entry, player_, true);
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
    end_.flush(
        [&](const Outbox::Delivery& delivery, Bytes bytes) {
          Ledger& ledger = ledgers_.at(delivery.channel);
          while (!bytes.empty() && !over_) judge(ledger.judge(bytes, never));
          for (const Entry& entry : std::exchange(ledger.given_up(), {}))
            end_.meter.lost(entry, player_, false);
        },
        [&](const Notice& notice) { heed(notice.kind); });
  }

  /// What the real network withheld cannot be seen from here, so a timeout is counted, not judged.
  void heed(Notice::Kind kind) {
    if (kind == Notice::Kind::opened || kind == Notice::Kind::criticals_arrived ||
        std::exchange(over_, true))
      return;
    sessions() =
        kind == Notice::Kind::rejected ? reports::Sessions{0, 0, 1} : reports::Sessions{1, 0, 0};
    if (kind == Notice::Kind::rejected) end_.meter.tally().counters["rejected_unasked"] = 1;
    if (kind == Notice::Kind::timed_out) ++player_.timeouts;
    if (kind == Notice::Kind::closed) {
      end_.meter.tally().add(
          {.property = "liveness",
           .time_ns = end_.network.now().count(),
           .detail = "the server closed a connection that nobody asked it to close"});
    }
    std::vector<Entry> excused;
    for (Ledger& ledger : ledgers_) ledger.excuse(excused);
    for (const Entry& entry : excused) ++end_.meter.messages(player_, entry.flow).abandoned;
  }

  void judge(const Verdict& verdict) {
    if (verdict.kind == Verdict::Kind::nothing_yet) return;
    outstanding_ -= verdict.entry.awaited ? 1 : 0;
    if (verdict.kind == Verdict::Kind::delivered || verdict.kind == Verdict::Kind::out_of_order)
      end_.meter.delivered(end_.network.now(), verdict.entry, player_);
    if (verdict.kind == Verdict::Kind::damaged) end_.meter.lost(verdict.entry, player_, false);
    if (verdict.kind == Verdict::Kind::delivered) return;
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
  bool over_ = false;
};

}  // namespace

reports::Tally run_echo_client(const Scenario& scenario, const Protocol& protocol,
                               std::uint64_t seed, Address server) {
  return EchoClient(scenario, protocol, seed, server).run();
}

}  // namespace squall::sim
