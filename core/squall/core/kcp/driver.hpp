#pragma once

#include "squall/core/kcp/kcp.hpp"
#include "squall/core/transport.hpp"

namespace squall::kcp {

struct Options {
  std::array<int, 4> nodelay{0, 100, 0, 0};
  Version version = Version::v2_1_1;
  int send_window = 128;
  int receive_window = 128;
  int mtu = 1400;
  std::optional<Duration> min_rto{};
  int fast_limit = 5;
  std::uint32_t dead_link = 20;
  /// Only `Kcp2kTransport` has one. With it, it also pings, and ends at `dead_link`.
  Duration timeout = never;
  bool stream = false;
  bool flush_on_send = false;
  bool flush_on_input = false;
  std::uint32_t conv = 1;
  std::uint32_t first_sequence = 0;  ///< Upstream's is 0. Both ends must agree.
  std::uint32_t clock_start = 0;     ///< Added to the millisecond clock, to reach its wrap.
};

Promises promises_of(const Options& options);
/// For a message that travels beside KCP with no number: the link may drop, repeat or reorder it.
inline constexpr Promise bare_promise{.arrives = false, .once = false, .in_order = false};

/// Runs a `Kcp` as a host would that updates it on every tick, without needing the idle ones.
class Driver {
 public:
  Driver(const Options& options, Duration tick);

  /// Takes the whole message or none of it, in stream mode too.
  bool send(Time now, Bytes message, const Output& output);
  InputResult input(Time now, Bytes datagram);
  std::optional<Bytes> receive() { return kcp_.receive(); }
  /// To be called once the messages that `input` completed have been received.
  void finish_input(const Output& output);
  void tick(Time now, const Output& output);
  /// Sends what is waiting at once, even before the first tick.
  void flush(Time now, const Output& output);
  void retune(Time now, const Retuning& retuning);

  [[nodiscard]] Time next_wake() const { return wake_; }
  /// When the oldest segment in flight was first sent, or `never`.
  [[nodiscard]] Time unacknowledged_since() const;
  [[nodiscard]] const Kcp& kcp() const { return kcp_; }

 private:
  using Milliseconds = std::chrono::milliseconds;
  void skip_idle_ticks(Time now);
  void reschedule();
  std::uint32_t advance_clock(Time now);

  Duration tick_;
  Time next_tick_{};
  Time wake_{};
  Milliseconds clock_{};
  std::uint32_t clock_start_;
  bool stream_;
  bool flush_on_send_;
  bool flush_on_input_;
  Kcp kcp_;
};

}  // namespace squall::kcp
