// KCP, the same on the wire and call for call as upstream's ikcp.c 1.7, 1.7.1 and 2.1.1.
// `Kcp` has upstream's surface, with times in wrapping 32-bit milliseconds. `KcpTransport` runs it
// as a `Transport`. KCP has no checksum, handshake or close: see `Crc32cFilter` and `session/`.
#pragma once

#include "squall/core/kcp/congestion_window.hpp"
#include "squall/core/kcp/packer.hpp"
#include "squall/core/kcp/receive_window.hpp"
#include "squall/core/kcp/rtt_estimator.hpp"
#include "squall/core/kcp/send_window.hpp"

namespace squall::kcp {

/// `kcp_go` is not for `Kcp` and what is built on it, but for `go::GoTransport`.
enum class Version : std::uint8_t { v1_7, v1_7_1, v2_1_1, kcp_go };

inline constexpr std::uint32_t min_mtu = 50;
inline constexpr std::size_t max_fragments = 127;

class Kcp {
 public:
  explicit Kcp(std::uint32_t conv, Version version = Version::v2_1_1,
               std::uint32_t first_number = 0)
      : sending_(first_number), receiving_(first_number), conv_(conv), version_(version) {}

  /// As `ikcp_nodelay`: a negative number leaves its setting alone.
  void set_nodelay(int nodelay, int interval, int resend, int no_congestion_control);
  /// As `ikcp_wndsize`: 0 or less leaves a window alone, and the receive window is at least 128.
  void set_windows(int send, int receive);
  bool set_mtu(int mtu);
  void set_stream(bool stream) { stream_ = stream; }
  void set_min_rto(std::uint32_t milliseconds) { rtt_.min_rto = milliseconds; }
  void set_fast_limit(int limit) { fast_limit_ = limit; }
  void set_dead_link(std::uint32_t transmissions) { dead_link_ = transmissions; }

  bool send(Bytes message);
  /// The next whole message, valid until the next call to `input` or `receive`.
  std::optional<Bytes> receive();
  InputResult input(Bytes datagram);
  void update(std::uint32_t now, const Output& output);
  void flush(const Output& output);
  /// As `ikcp_check`, which asks for updates that do nothing; `idle_for` does not.
  [[nodiscard]] std::uint32_t check(std::uint32_t now) const;

  /// For how long after the last update further ones would do nothing.
  [[nodiscard]] std::uint32_t idle_for() const;
  static constexpr std::uint32_t for_good = UINT32_MAX;
  /// Stands in for such updates, up to and including one at `now`.
  void skip_to(std::uint32_t now);
  /// Whether the datagram holds data or an acknowledgement that has not been seen yet.
  [[nodiscard]] bool has_news(Bytes datagram) const;
  /// How long, as of the last update, the oldest segment in flight has gone unacknowledged.
  [[nodiscard]] std::optional<std::uint32_t> unacknowledged_for() const;

  /// As `Transport::prefetch_buffers`.
  SQUALL_ALWAYS_INLINE void prefetch_buffers(Call call) const {
    sending_.prefetch(call);
    if (call == Call::receive) receiving_.prefetch();
    if (call == Call::receive || !acks_owed_.empty()) prefetch_line(acks_owed_.data());
  }

  [[nodiscard]] std::size_t waiting() const { return sending_.waiting(); }
  [[nodiscard]] std::uint32_t mss() const { return mtu_ - header_size; }
  [[nodiscard]] std::uint32_t rto() const { return rtt_.rto; }
  [[nodiscard]] std::int32_t srtt() const { return rtt_.smoothed; }
  [[nodiscard]] std::uint32_t cwnd() const { return congestion_.segments; }
  [[nodiscard]] bool dead() const { return dead_; }
  [[nodiscard]] std::uint64_t timeouts() const { return timeouts_; }
  [[nodiscard]] std::uint64_t fast_resends() const { return fast_resends_; }

 private:
  struct Ack {
    std::uint32_t number;
    std::uint32_t timestamp;
  };

  void take_ack(const Ack& ack, std::optional<Ack>& best);
  void count_skips(const Ack& best);
  void flush_control(Packer& packer);
  void run_probe_timer();
  void flush_data(Packer& packer);
  Resend rearm(OutSegment& segment);
  [[nodiscard]] bool wants_fast_resend(const OutSegment& segment) const;
  [[nodiscard]] std::uint32_t send_limit() const;
  [[nodiscard]] bool has_work() const;
  [[nodiscard]] std::uint32_t flush_due(std::uint32_t now) const;

  SendWindow sending_;
  ReceiveWindow receiving_;
  std::vector<Ack> acks_owed_;
  RttEstimator rtt_;
  CongestionWindow congestion_;

  std::uint32_t conv_;
  std::uint32_t mtu_ = 1400;
  std::uint32_t interval_ = 100;
  std::uint32_t send_window_ = 32;
  std::uint32_t peer_window_ = 128;
  std::uint32_t fast_threshold_ = 0;
  std::uint32_t dead_link_ = 20;
  int nodelay_ = 0;
  int fast_limit_ = 5;

  std::uint32_t now_ = 0;
  std::uint32_t next_flush_ = 0;
  std::uint32_t earliest_due_ = 0;  ///< No segment in flight is due before this.
  std::uint32_t probe_wait_ = 0;
  std::uint32_t probe_due_ = 0;

  Version version_;
  bool congestion_control_ = true;
  bool stream_ = false;
  bool updated_ = false;
  bool owes_question_ = false;
  bool owes_answer_ = false;
  bool fast_resend_pending_ = false;
  bool dead_ = false;
  std::uint64_t timeouts_ = 0;
  std::uint64_t fast_resends_ = 0;
};

}  // namespace squall::kcp
