#pragma once

#include "squall/core/kcp/congestion_window.hpp"
#include "squall/core/kcp/driver.hpp"
#include "squall/core/kcp/go/round_trips.hpp"
#include "squall/core/kcp/packer.hpp"

namespace squall::kcp::go {

/// Of either window, and of the peer's until it says otherwise.
inline constexpr int usual_window = 32;

/// A datagram rebuilt from parity is old news, so its window and timestamps are not believed.
enum class Origin : std::uint8_t { wire, parity };

/// kcp-go's counterpart of `Kcp`. It keeps no time of its own: each call is given the clock, in
/// wrapping 32-bit milliseconds.
class Machine {
 public:
  explicit Machine(const Options& options);

  void retune(const Retuning& retuning);
  /// Cuts the bytes into segments, none of which says that it belongs with another.
  void queue(Bytes bytes);
  /// Flushes if the window slides, and with `flush_on_input` sends at least the ACKs.
  InputResult input(std::uint32_t now, Bytes datagram, Origin origin, const Output& output);
  /// Valid until the next call to `input` or `receive`.
  std::optional<Bytes> receive();
  /// Returns the time to the next resend, or the interval if that is shorter.
  std::uint32_t flush(std::uint32_t now, const Output& output);

  [[nodiscard]] bool is_full() const { return waiting() >= std::min(send_window_, peer_window_); }
  /// No flush would do anything.
  [[nodiscard]] bool is_idle() const;
  [[nodiscard]] std::size_t waiting() const { return sending_.waiting(); }
  [[nodiscard]] std::uint32_t interval() const { return interval_; }
  [[nodiscard]] Counters counters() const;

 private:
  struct Ack {
    std::uint32_t number;
    std::uint32_t timestamp;
  };

  void take_ack(const Ack& ack);
  Packer pack_acks(const Output& output);
  void pack_probes(std::uint32_t now, Packer& packer);
  std::uint32_t pack_data(std::uint32_t now, Packer& packer);
  std::optional<Resend> rearm(std::uint32_t now, OutSegment& segment, bool has_new_data);
  [[nodiscard]] std::uint32_t mss() const { return mtu_ - header_size; }

  SendWindow sending_;
  ReceiveWindow receiving_;
  std::vector<Ack> acks_owed_;
  RoundTrips round_trips_;
  CongestionWindow congestion_;

  std::uint32_t conv_;
  std::uint32_t mtu_;
  std::uint32_t interval_ = 100;
  std::uint32_t send_window_ = usual_window;
  std::uint32_t peer_window_ = usual_window;
  std::uint32_t fast_threshold_ = UINT32_MAX;
  std::uint32_t probe_wait_ = 0;
  std::uint32_t probe_due_ = 0;

  bool nodelay_ = false;
  bool congestion_control_ = true;
  bool stream_;
  bool acks_at_once_;
  bool owes_answer_ = false;
  std::uint64_t timeouts_ = 0;
  std::uint64_t fast_resends_ = 0;
  std::uint64_t early_resends_ = 0;
};

}  // namespace squall::kcp::go
