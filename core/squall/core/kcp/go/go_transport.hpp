// KCP as kcp-go 5.6.1 runs it in a session, without encryption. The segments are upstream's, but
// the rules for acknowledging, resending and flushing are its own, it keeps its own timer, and it
// may add parity. `GoTransport` is the session, and `Machine` the protocol within it.
#pragma once

#include "squall/core/kcp/go/machine.hpp"
#include "squall/core/kcp/go/shard_reader.hpp"
#include "squall/core/kcp/go/shard_writer.hpp"

namespace squall::kcp::go {

/// Those of a session on which nothing has been set.
inline constexpr Options usual_options{.version = Version::kcp_go,
                                       .send_window = usual_window,
                                       .receive_window = usual_window,
                                       .flush_on_send = true};

/// One end of a connection, whose application reads at once. It carries a stream of bytes.
class GoTransport final : public Transport {
 public:
  /// `flush_on_input` is kcp-go's ACK-nodelay. It has no `min_rto`, `fast_limit` or `dead_link`.
  /// The MTU includes FEC's header, and is at most `max_mtu`.
  GoTransport(const Options& options, const std::optional<Shards>& fec, const Placement& placement);

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override;
  void on_alarm(Time now, Outbox& out) override { tick(now, out); }
  void command(Time now, const Command& command, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override {
    return machine_.is_idle() ? never : next_update_;
  }
  [[nodiscard]] Time next_alarm() const override { return next_wake(); }
  [[nodiscard]] Promises promises() const override;
  [[nodiscard]] Counters counters() const override;

 private:
  struct Fec {
    ShardWriter writer;
    ShardReader reader;
    Outbox plain{};
  };

  void skip_idle_updates(Time now);
  void input(Time now, Bytes segments, Origin origin, Outbox& out);
  void write(Time now, Bytes bytes, Outbox& out);
  void finish(Time now, Outbox& out);
  [[nodiscard]] Output output(Outbox& out) { return {fec_ ? fec_->plain : out, route_}; }
  [[nodiscard]] std::uint32_t clock(Time now) const {
    return static_cast<std::uint32_t>(now / 1ms) + options_.clock_start;
  }

  Options options_;
  Route route_;
  Machine machine_;
  std::optional<Fec> fec_;
  Time next_update_{};
  /// kcp-go's Write blocks while the window is full. These are the calls that wait their turn.
  Ring<std::size_t> blocked_sizes_;
  ByteQueue blocked_bytes_;
  std::uint64_t peak_send_queue_ = 0;
  std::uint64_t bad_datagrams_ = 0;
};

}  // namespace squall::kcp::go
