#pragma once

#include <optional>

#include "squall/core/transport.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// Decides when a run is over, once its link has turned perfect: it goes on while there is
/// progress.
class Settling {
 public:
  struct Datagram {
    std::uint32_t client;
    Direction direction;
    std::size_t size;
    Duration delay;
    bool is_resend;
    bool resends_old_data;  ///< From before the link turned perfect.
  };
  /// What a transport with nothing left to deliver went on sending.
  struct Noise {
    std::uint64_t datagrams = 0;
    std::uint32_t last_client = 0;
    Direction last_direction = up;
  };

  /// `in_flight_until` is when the last datagram from before `begin` lands.
  Settling(Time begin, Time in_flight_until, const BothWays<Promises>& promises, Duration tick,
           std::size_t clients);

  /// A message is still to be delivered.
  void expect(std::size_t bytes) { expected_bytes_ += bytes; }
  void delivered(std::size_t bytes) { delivered_bytes_ += bytes; }
  /// So many datagrams have yet to be read, and each may draw a few in answer.
  void expect_answers_to(std::size_t datagrams) { noise_limit_ += 8 * datagrams; }
  /// A message was delivered or given up.
  void progress(Time now);
  void sent(Time now, const Datagram& datagram, bool is_owed_messages);
  /// With nothing owed: how far apart ticks may be from now on. Most of the wait is only to see
  /// that nothing more is sent, which need not cost a transport that wants every tick so dear.
  Duration doze(Time now);

  /// How long the last message took to be delivered or given up.
  [[nodiscard]] Duration recovery() const { return last_settled_ - begin_; }
  [[nodiscard]] bool is_over_before(Time due, bool is_owed_messages) const;
  [[nodiscard]] bool has_heartbeats() const {
    return promises_[up].keepalive || promises_[down].keepalive;
  }
  /// For a run that is over and owed nothing: the noise, if it never fell quiet.
  [[nodiscard]] std::optional<Noise> unrest() const;

 private:
  [[nodiscard]] bool carries_a_piece(Time now, const Datagram& datagram,
                                     bool is_owed_messages) const;
  void renew(Time now);

  BothWays<Promises> promises_;
  Duration patience_;
  Duration quiet_spell_;
  std::uint64_t noise_limit_;
  Time begin_;
  Time last_settled_ = begin_;
  Time last_progress_;
  Time last_landing_ = begin_;
  bool is_dozing_ = false;
  int dozes_left_ = 8;
  Time last_noise_ = Time::min();
  Noise noise_;
  std::uint64_t expected_bytes_ = 0;
  std::uint64_t delivered_bytes_ = 0;
  std::uint64_t piece_bytes_ = 0;  ///< Taken for pieces of messages since the last delivery.
};

}  // namespace squall::sim
