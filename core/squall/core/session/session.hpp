#pragma once

#include "squall/core/kcp/driver.hpp"
#include "squall/core/session/frame.hpp"
#include "squall/core/session/path_challenges.hpp"

namespace squall::session {

/// Two big-endian bytes before each message. Types from `hello` up are reserved.
enum class MessageType : std::uint16_t {
  game = 1,
  hello = 0xFF00,
  welcome = 0xFF01,
  reject = 0xFF02,
  ping = 0xFF03,
  pong = 0xFF04,
  close = 0xFF05
};
inline constexpr std::size_t type_size = 2;
/// Larger messages work, but may be fragmented.
inline constexpr std::size_t advised_message_size = 1200;

enum class Liveness : std::uint8_t { heartbeat, unacked };
enum class Scheduler : std::uint8_t { check, poll };

struct Options {
  kcp::Options kcp{};  ///< Its MTU includes the frame header.
  Duration heartbeat = 2s;
  Duration timeout = 10s;
  Liveness liveness = Liveness::heartbeat;
  Duration unacked_limit = 3s;
  Scheduler scheduler = Scheduler::check;

  std::size_t max_pending = 1024;
  std::size_t max_pending_bytes = 8192;  ///< For each pending session, beyond its latest frame.
  Duration pending_timeout = 5s;
  std::size_t remembered_convs = 65536;  ///< Closed sessions whose late datagrams are recognised.
  /// Unreliable messages travel in frames of their own, outside KCP. Both ends must agree.
  bool bare_unreliable = false;
};

Promises promises_of(const Options& options);

struct Hello {
  Peer id = 0;
  std::uint32_t attempt =
      0;  ///< Rises with each reconnect, so a late hello cannot oust a newer one.
};

struct Statistics {
  std::uint64_t wakeups = 0;
  std::uint64_t timeout_resends = 0;
  std::uint64_t fast_resends = 0;
  std::uint64_t peak_send_queue = 0;
  std::uint64_t heartbeat_timeouts = 0;
  std::uint64_t unacked_kicks = 0;
  std::uint64_t address_changes = 0;
  std::uint64_t large_messages = 0;
  std::uint64_t bad_frames = 0;
  std::uint64_t late_frames = 0;
  std::uint64_t replayed_frames = 0;
  std::uint64_t pending_dropped = 0;
  std::uint64_t rejected_hellos = 0;
  std::uint64_t path_challenges = 0;

  [[nodiscard]] Counters counters() const;
};

/// What the owner of a session lends it for one call.
struct Context {
  Time now;
  Outbox& out;
  const Options& options;
  Statistics& statistics;
};

/// One end of one session. It tells the application, by notices, when it opens and ends.
class Session {
 public:
  enum class State : std::uint8_t {
    pending,  ///< Has no accepted hello. Sends nothing, not even ACKs, so it can be dropped freely.
    open,
    closing,  ///< Lingers until its close is acknowledged.
    over,
  };

  /// A session that someone else began, and that waits for their hello.
  Session(std::uint32_t conv, Route route, const Options& options, Duration tick, Time now);
  /// Makes this the end that says hello and pings.
  void greet(const Context& context, Hello hello);
  /// For a pending session: its hello, once that has come. Any other first message ends it.
  std::optional<Hello> take_hello();
  void welcome(const Context& context, Hello hello);
  void reject(const Context& context);
  void close(const Context& context);
  /// Ends the session without a word to the peer.
  void abandon(const Context& context, Notice::Kind why);

  bool send(const Context& context, MessageType type, Bytes body, Buffer& scratch);
  /// One of the game's, by KCP or beside it.
  bool send(const Context& context, const Message& message, Buffer& scratch);
  void input(const Context& context, Address from, Bytes kcp_bytes);
  void input(const Context& context, Address from, const BareFrame& frame);
  void input(const Context& context, Address from, const PathFrame& frame);
  void tick(const Context& context);
  void retune(Time now, const Retuning& retuning) { driver_.retune(now, retuning); }
  [[nodiscard]] Time next_wake(const Options& options) const;

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] std::uint32_t conv() const { return conv_; }
  [[nodiscard]] const Hello& hello() const { return hello_; }
  [[nodiscard]] Time last_heard() const { return last_heard_; }
  [[nodiscard]] Address peer_address() const { return route_.to; }
  [[nodiscard]] const kcp::Kcp& kcp() const { return driver_.kcp(); }

 private:
  /// Lets `act` write KCP datagrams, and puts each in a frame.
  template <class Act>
  void framed(const Context& context, Act act);
  void send_control(const Context& context, MessageType type, Bytes body = {});
  void challenge(const Context& context, Address address, Bytes kcp_bytes);
  void move_to(const Context& context, Address address);
  void take_messages(const Context& context);
  void notify(const Context& context, Notice::Kind kind) const;
  [[nodiscard]] Time expiry(const Options& options) const;

  std::uint32_t conv_;
  State state_ = State::pending;
  Route route_;
  Hello hello_;
  Time last_heard_;
  Time next_ping_ = never;
  kcp::Driver driver_;
  PathChallenges challenges_;
};

}  // namespace squall::session
