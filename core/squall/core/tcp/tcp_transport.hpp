// TCP as Linux runs it for small messages, as a baseline: SACK, RACK, tail-loss probes, CUBIC with
// HyStart and proportional rate reduction, F-RTO, delayed ACKs and Nagle. A connection is already
// open and never closes. Its timers are the kernel's, so the host should tick it every `jiffy`.
#pragma once

#include "squall/core/tcp/cubic.hpp"
#include "squall/core/tcp/hystart.hpp"
#include "squall/core/tcp/receiver.hpp"
#include "squall/core/tcp/reorder_window.hpp"
#include "squall/core/tcp/rtt_estimator.hpp"
#include "squall/core/tcp/scoreboard.hpp"
#include "squall/core/transport.hpp"

namespace squall::tcp {

struct Options {
  bool nagle = false;
  bool delayed_ack = true;
  std::size_t mtu = 1480;  ///< Header and data: 1500 less the IP header.
};

class TcpTransport final : public Transport {
 public:
  TcpTransport(const Options& options, const Placement& placement)
      : options_(options), route_(placement.route), receiver_(options.delayed_ack) {}

  SendResult send(Time now, const Message& message, Outbox& out) override;
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override {
    return std::min(timer_due_, receiver_.ack_due());
  }
  [[nodiscard]] Promises promises() const override;
  [[nodiscard]] Counters counters() const override;
  void prefetch_state(Peer /*peer*/) const override { prefetch_object(*this); }
  void prefetch_buffers(Peer /*peer*/, Call call) const override {
    board_.prefetch();
    if (call == Call::send) stream_.prefetch(stream_.size());
  }
  /// The bytes that it has accepted and that are not yet acknowledged.
  [[nodiscard]] std::size_t held() const { return stream_.size(); }
  /// The bytes that it has accepted and not yet put on the wire.
  [[nodiscard]] std::int64_t unsent() const {
    return acknowledged_ + static_cast<std::int64_t>(stream_.size()) - sent_;
  }

 private:
  enum class State : std::uint8_t { open, recovery, loss };
  enum class Timer : std::uint8_t { timeout, probe, reorder };
  enum class Restart : std::uint8_t { after_send, after_ack, timeout_only };

  // tcp_transport.cpp: putting segments on the wire.
  void push(Time now, Outbox& out);
  bool send_new(Time now, Outbox& out, bool force);
  void resend(Time now, std::size_t index, Resend why, Outbox& out);
  void transmit(Time now, std::int64_t begin, std::int64_t end, Resend why, Outbox& out);
  void restart_after_idle(Time now);
  void validate_window(Time now, bool limited);
  void arm_timer(Time now, Restart restart);
  void set_timer(Timer timer, Time now, Duration wait);
  [[nodiscard]] std::size_t mss() const;
  // recovery.cpp: what ACKs and timers do to the window.
  void take_ack(Time now, const Segment& segment);
  void sample_rtt(Time now, const Segment& segment, const Progress& progress, bool advanced);
  void adapt_to_reordering(Time now, const Segment& segment, const Progress& progress);
  void finish_probe(const Segment& segment, bool advanced, bool duplicate_reported);
  void review_recovery(const Segment& segment, const Progress& progress, bool advanced);
  void detect_losses(Time now);
  void begin_reduction();
  void reduce_window(std::uint32_t delivered, bool safe_progress);
  void on_timeout(Time now);
  void on_probe_timer(Time now, Outbox& out);
  [[nodiscard]] Duration reorder_window() const;

  Options options_;
  Route route_;
  Receiver receiver_;
  ByteQueue stream_;  ///< From `acknowledged_` on.
  Scoreboard board_;
  RttEstimator rtt_;
  ReorderWindow reordering_;
  Cubic congestion_;
  HyStart hystart_;
  std::int64_t acknowledged_ = 0;
  std::int64_t sent_ = 0;
  std::int64_t last_small_end_ = 0;

  State state_ = State::open;
  Timer timer_ = Timer::timeout;
  Time timer_due_ = never;
  Duration rto_ = 1s;
  Time last_sent_{};
  std::optional<std::int64_t> probe_end_;
  bool probe_resent_ = false;
  bool frto_ = false;        ///< Still testing whether the timeout was spurious (RFC 5682).
  bool frto_waits_ = false;  ///< New data went out for that test, so resends wait for its ACK.
  std::uint32_t prior_window_ = 0;
  std::uint32_t prior_threshold_ = 0;
  std::optional<std::uint32_t> first_resend_stamp_;
  std::uint32_t reduction_delivered_ = 0;
  std::uint32_t reduction_sent_ = 0;

  bool window_limited_ = false;
  std::uint32_t peak_in_round_ = 0;
  std::int64_t round_end_ = 0;
  Time window_stamp_{};
  std::uint32_t window_used_ = 0;

  std::uint64_t timeouts_ = 0;
  std::uint64_t fast_resends_ = 0;
  std::uint64_t probes_ = 0;
  std::uint64_t bad_datagrams_ = 0;
  std::uint64_t peak_send_bytes_ = 0;
};

}  // namespace squall::tcp
