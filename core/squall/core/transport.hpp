// Squall's core holds the protocols, as state machines. Time, datagrams and messages go in;
// datagrams, messages and the next wake-up come out. Nothing here opens a socket, reads a clock,
// starts a thread or keeps a global. Two types matter: `Transport`, which every protocol
// implements, and `Outbox`, where its output lands.
#pragma once

#include <array>
#include <string_view>

#include "squall/core/outbox.hpp"

namespace squall {

enum class Reliability : std::uint8_t { reliable, unreliable, passenger, critical };

struct Message {
  Bytes bytes;
  Reliability reliability = Reliability::reliable;
  std::uint32_t channel = 0;
  Peer peer = 0;
};

enum class SendResult : std::uint8_t {
  accepted,
  refused,    ///< Too large, no room, or the session is over.
  not_ready,  ///< Try again after `Notice::Kind::opened`.
};

struct Promise {
  bool arrives = true;
  bool once = true;
  bool in_order = true;
  bool intact = true;
  bool operator==(const Promise&) const = default;
};
inline constexpr Promise at_most_once{.arrives = false, .in_order = false};

/// What a transport undertakes. Monitors hold it to this.
struct Promises {
  std::array<Promise, 4> by_reliability{};
  std::size_t mtu = 0;         ///< Its largest datagram.
  std::uint32_t window = 0;    ///< Most numbers on the wire from the oldest unacknowledged; 0: any.
  std::uint32_t channels = 0;  ///< Separately ordered channels, numbered from 1.
  bool byte_stream = false;    ///< Deliveries need not end where messages did.
  bool detects_damage = false;  ///< Has a checksum.
  bool keepalive = false;       ///< Never falls silent.
  Duration timeout = never;     ///< The shortest silence that may end a session.
  Duration patience = 4min;     ///< The longest it may take to recover once the link is sound.
  /// `timeout` may also run on one packet that stays unacknowledged while others get through.
  bool packet_timeout = false;
  /// A client's new address may never be taken up, and the session then times out.
  bool move_may_fail = false;

  [[nodiscard]] const Promise& of(Reliability reliability) const {
    return by_reliability[static_cast<std::size_t>(reliability)];
  }
  Promise& of(Reliability reliability) {
    return by_reliability[static_cast<std::size_t>(reliability)];
  }
};

/// New KCP settings for a live connection. A negative number leaves its setting alone.
struct Retuning {
  std::array<int, 4> nodelay{-1, -1, -1, -1};
  int send_window = -1;
  int receive_window = -1;
};

/// Something the application does to a connection, other than sending.
struct Command {
  enum class Kind : std::uint8_t {
    offload,
    reset,
    resend_criticals,
    retune,
    switch_address,
    disconnect,
    reconnect,
  };
  Kind kind = Kind::offload;
  Peer peer = 0;
  std::uint32_t channel = 0;
  std::uint32_t serial = 0;  ///< Rises with each command, and is the same at both ends.
  Retuning retuning{};
};

/// Over several transports, counters add up, except that names starting "peak_" take the largest.
struct Counter {
  std::string_view name;
  std::uint64_t value = 0;
};
using Counters = std::vector<Counter>;

enum class Role : std::uint8_t { client, server };

/// Where one end of a transport runs.
struct Placement {
  Role role = Role::client;
  Route route{};  ///< From this end to the other.
  Peer peer = 0;  ///< The client's identity.
  /// The host calls `tick` on multiples of this, and may leave out those before `next_wake`.
  Duration tick = 10ms;
  std::uint64_t seed = 0;         ///< For any random numbers that this end needs.
  std::uint64_t common_seed = 0;  ///< For those that all ends must agree on.
};

/// Of `Transport`'s calls, those that come often.
enum class Call : std::uint8_t {
  send,
  receive,
  receive_short,  ///< Of a datagram too short for a message, so likely just ACKs.
  tick,
};

class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual SendResult send(Time now, const Message& message, Outbox& out) = 0;
  virtual void receive(Time now, const Route& route, Bytes datagram, Outbox& out) = 0;
  virtual void tick(Time now, Outbox& out) = 0;
  /// No tick before this time would do anything. Any other call may change it.
  [[nodiscard]] virtual Time next_wake() const = 0;
  [[nodiscard]] virtual Promises promises() const = 0;

  virtual void command(Time /*now*/, const Command& /*command*/, Outbox& /*out*/) {}
  [[nodiscard]] virtual Counters counters() const { return {}; }

  /// For work that should not wait for a tick, such as pacing: when to call `on_alarm`. It is never
  /// before `next_wake`, and a tick does the same work, so a host with no such timer may ignore it.
  [[nodiscard]] virtual Time next_alarm() const { return never; }
  virtual void on_alarm(Time /*now*/, Outbox& /*out*/) {}

  /// Hints that a host of thousands may give, in this order, shortly before a call that concerns
  /// `peer`. The second may read what the first brought into the cache. They change nothing.
  virtual void prefetch_state(Peer /*peer*/) const {}
  virtual void prefetch_buffers(Peer /*peer*/, Call /*call*/) const {}
};

}  // namespace squall
