#include <fmt/format.h>

#include <map>
#include <set>

#include "squall/core/kcp/kcp_transport.hpp"
#include "squall/core/mercury/mercury_transport.hpp"
#include "squall/properties/check_test.hpp"

// Two ends, with every datagram between them under the test's control. Random commands act on them,
// and after each one what was delivered must fit a model that is only a queue of what was sent.
namespace squall::properties {
namespace {

enum class Act : std::uint8_t {
  send,
  deliver,
  drop,
  duplicate,
  reorder,
  damage,
  advance,
  offload,
  resend_criticals
};

struct Step {
  Act act;
  std::size_t end;
  std::uint32_t amount;
};

void showValue(const Step& step, std::ostream& out) {
  constexpr std::array names{"send",   "deliver", "drop",    "duplicate",       "reorder",
                             "damage", "advance", "offload", "resend_criticals"};
  out << fmt::format("{} {} {}", step.end == 0 ? "client" : "server",
                     names.at(static_cast<std::size_t>(step.act)), step.amount);
}

rc::Gen<std::vector<Step>> any_steps() {
  const auto act = rc::gen::weightedElement<Act>({{8, Act::send},
                                                  {9, Act::deliver},
                                                  {3, Act::drop},
                                                  {1, Act::duplicate},
                                                  {2, Act::reorder},
                                                  {1, Act::damage},
                                                  {8, Act::advance},
                                                  {1, Act::offload},
                                                  {1, Act::resend_criticals}});
  return rc::gen::container<std::vector<Step>>(
      rc::gen::construct<Step>(act, between<std::size_t>(0, 1), between(0U, 999U)));
}

/// What one end has sent, and the other may deliver.
class Model {
 public:
  void sent(const Buffer& message, const Promise& promise, bool critical) {
    if (promise.arrives) {
      in_order_.push_back(message);
      if (critical) criticals_end_ = in_order_.size();
    } else {
      at_most_once_.insert(message);
    }
  }
  void delivered(Bytes bytes) {
    const Buffer message(bytes.begin(), bytes.end());
    if (at_most_once_.erase(message) == 1) return;
    RC_ASSERT(next_ < in_order_.size());
    RC_ASSERT(message == in_order_[next_++]);
  }
  [[nodiscard]] bool has_criticals_out() const { return next_ < criticals_end_; }
  [[nodiscard]] std::size_t missing() const { return in_order_.size() - next_; }

 private:
  std::vector<Buffer> in_order_;
  std::set<Buffer> at_most_once_;
  std::size_t next_ = 0;
  std::size_t criticals_end_ = 0;
};

class Bench {
 public:
  explicit Bench(const std::function<std::unique_ptr<Transport>(const Placement&)>& make) {
    constexpr Route route{{1, 1}, {2, 2}};
    ends_[0].transport = make({Role::client, route});
    ends_[1].transport = make({Role::server, route.reversed()});
  }

  void apply(const Step& step) {
    End& end = ends_.at(step.end);
    auto& wire = end.wire;
    if (step.act == Act::send) {
      send(step.end, step.amount);
    } else if (step.act == Act::advance) {
      tick(step.amount < 900 ? 10ms : (step.amount - 899) * 30ms);
    } else if (step.act == Act::offload || step.act == Act::resend_criticals) {
      const auto kind =
          step.act == Act::offload ? Command::Kind::offload : Command::Kind::resend_criticals;
      end.transport->command(now_, {.kind = kind, .channel = end.transport->promises().channels},
                             out_);
      collect(step.end);
    } else if (!wire.empty()) {
      if (step.act == Act::duplicate) wire.push_back(wire.front());
      if (step.act == Act::reorder) std::swap(wire.front(), wire[step.amount % wire.size()]);
      if (step.act == Act::drop) wire.erase(wire.begin());
      if (step.act == Act::damage)
        deliver(step.end, step.amount < 300 ? step.amount % 16 : step.amount);
      if (step.act == Act::deliver) deliver(step.end);
    }
  }

  /// On a perfect link, everything promised must arrive and both ends fall silent.
  void settle() {
    for (int round = 0; round < 5000; ++round) {
      for (std::size_t from = 0; from < 2; ++from) {
        while (!ends_.at(from).wire.empty()) deliver(from);
      }
      const Time wake = std::min(ends_[0].transport->next_wake(), ends_[1].transport->next_wake());
      if (wake == never && ends_[0].wire.empty()) break;
      tick(wake == never ? 10ms : std::max<Duration>(round_up(wake, 10ms) - now_, 10ms));
    }
    for (const End& end : ends_) {
      RC_ASSERT(end.model.missing() == 0U);
      RC_ASSERT(end.transport->next_wake() == never);
    }
  }

 private:
  struct End {
    std::unique_ptr<Transport> transport;
    std::vector<std::pair<Route, Buffer>> wire;
    Model model;
  };

  void send(std::size_t from, std::uint32_t amount) {
    End& end = ends_.at(from);
    const auto reliability = static_cast<Reliability>(amount % 4);
    Buffer message(amount < 800 ? amount / 4 % 12 : amount - 800,
                   static_cast<std::uint8_t>(amount));
    append_le(message, ++sent_);
    if (end.transport->send(now_, {message, reliability}, out_) == SendResult::accepted) {
      end.model.sent(message, end.transport->promises().of(reliability),
                     reliability == Reliability::critical);
    }
    collect(from);
  }

  void deliver(std::size_t from, std::optional<std::size_t> flipped_bit = {}) {
    auto& wire = ends_.at(from).wire;
    auto [route, bytes] = wire.front();
    wire.erase(wire.begin());
    if (flipped_bit)
      bytes[*flipped_bit / 8 % bytes.size()] ^= static_cast<std::uint8_t>(1U << (*flipped_bit % 8));
    ends_.at(1 - from).transport->receive(now_, route, bytes, out_);
    RC_ASSERT(!flipped_bit || out_.empty());
    collect(1 - from);
  }

  void tick(Duration later) {
    now_ += later;
    for (std::size_t end = 0; end < 2; ++end) {
      ends_.at(end).transport->tick(now_, out_);
      collect(end);
    }
  }

  void collect(std::size_t from) {
    End& end = ends_.at(from);
    for (const auto& datagram : out_.datagrams()) {
      RC_ASSERT(datagram.size <= end.transport->promises().mtu);
      end.wire.emplace_back(datagram.route,
                            Buffer(out_.bytes(datagram).begin(), out_.bytes(datagram).end()));
    }
    for (const auto& delivery : out_.deliveries())
      ends_.at(1 - from).model.delivered(out_.bytes(delivery));
    for (const Notice& notice : out_.notices())
      RC_ASSERT(notice.kind == Notice::Kind::criticals_arrived && !end.model.has_criticals_out());
    out_.clear();
  }

  std::array<End, 2> ends_;
  Outbox out_;
  Time now_{};
  std::uint32_t sent_ = 0;
};

void play(const std::function<std::unique_ptr<Transport>(const Placement&)>& make) {
  Bench bench(make);
  for (const Step& step : *any_steps().as("steps")) bench.apply(step);
  bench.settle();
}

void play_mercury(mercury::ChannelOptions shared, std::uint32_t channels) {
  shared.mtu = *rc::gen::element<std::size_t>(1472, 128, 64).as("mtu");
  shared.first_sequence =
      mercury::Seq(*rc::gen::element(0U, mercury::Seq::mask - 2).as("first_sequence"));
  shared.min_resend_delay = shared.resend_check =
      1ms * *rc::gen::element(1000, 20).as("resend delay, ms");
  std::array ends{shared, shared};
  for (std::size_t end = 0; end < 2; ++end) {
    ends.at(end).window = *rc::gen::element(256U, 1U, 2U, 8U).as("window");
    ends.at(end).max_overflow = *rc::gen::element(1024U, 1U, 4U).as("max_overflow");
    ends.at(end).local_regular = ends.at(1 - end).remote_regular =
        *rc::gen::element(true, false).as("regular");
  }
  play([&](const Placement& placement) {
    return std::make_unique<mercury::MercuryTransport>(
        ends.at(placement.role == Role::client ? 0 : 1), channels, placement);
  });
}

TEST(Stateful, MercuryExternal) {
  check_property(1500, 300, [] { play_mercury(mercury::ChannelOptions::external(), 0); });
}

TEST(Stateful, MercuryInternal) {
  check_property(500, 300, [] { play_mercury(mercury::ChannelOptions::internal(), 0); });
}

TEST(Stateful, MercuryIndexedWithOffloads) {
  check_property(1000, 300, [] { play_mercury(mercury::ChannelOptions::indexed(), 1); });
}

TEST(Stateful, KcpBehindItsChecksum) {
  check_property(1000, 300, [] {
    const kcp::Options options{
        .nodelay = {*between(0, 2).as("nodelay"), 10, *between(0, 2).as("resend"),
                    *between(0, 1).as("nc")},
        .version = static_cast<kcp::Version>(*between(0, 2).as("version")),
        .send_window = *rc::gen::element(128, 1, 3).as("send_window"),
        .mtu = *rc::gen::element(1400, 50).as("mtu"),
        .first_sequence = *rc::gen::element(0U, UINT32_MAX - 2).as("first_sequence"),
        .clock_start = *rc::gen::element(0U, UINT32_MAX - 300).as("clock_start")};
    play([&](const Placement& placement) {
      return std::make_unique<FilteredTransport>(
          std::make_unique<kcp::KcpTransport>(options, placement),
          std::make_unique<Crc32cFilter>());
    });
  });
}

}  // namespace
}  // namespace squall::properties
