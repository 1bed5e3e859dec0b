#include "squall/core/session/session.hpp"

#include <utility>

namespace squall::session {
namespace {

constexpr std::size_t hello_size = 8;

kcp::Options framed_options(kcp::Options options, std::uint32_t conv) {
  options.conv = conv;
  options.mtu -= static_cast<int>(frame_header_size);
  options.stream = false;
  return options;
}

MessageType type_of(Bytes message) {
  return MessageType{message.size() < type_size ? std::uint16_t{0}
                                                : load_be<std::uint16_t>(message.data())};
}

}  // namespace

Promises promises_of(const Options& options) {
  Promises promises = kcp::promises_of(options.kcp);
  if (options.bare_unreliable) promises.of(Reliability::unreliable) = kcp::bare_promise;
  promises.keepalive = true;
  promises.timeout =
      options.liveness == Liveness::unacked ? options.unacked_limit : options.timeout;
  promises.patience += promises.timeout;
  promises.packet_timeout = options.liveness == Liveness::unacked;
  return promises;
}

Counters Statistics::counters() const {
  return {{"timeout_resends", timeout_resends},
          {"fast_resends", fast_resends},
          {"peak_send_queue", peak_send_queue},
          {"wakeups", wakeups},
          {"heartbeat_timeouts", heartbeat_timeouts},
          {"unacked_kicks", unacked_kicks},
          {"address_changes", address_changes},
          {"large_messages", large_messages},
          {"bad_frames", bad_frames},
          {"late_frames", late_frames},
          {"replayed_frames", replayed_frames},
          {"pending_dropped", pending_dropped},
          {"rejected_hellos", rejected_hellos},
          {"path_challenges", path_challenges}};
}

Session::Session(std::uint32_t conv, Route route, const Options& options, Duration tick, Time now)
    : conv_(conv),
      route_(route),
      last_heard_(now),
      driver_(framed_options(options.kcp, conv), tick) {}

template <class Act>
void Session::framed(const Context& context, Act act) {
  const std::size_t first = context.out.datagrams().size();
  const std::uint64_t timeouts = kcp().timeouts();
  const std::uint64_t fast_resends = kcp().fast_resends();
  act(kcp::Output{context.out, route_, frame_header_size});
  for (const auto& datagram : context.out.datagrams().subspan(first)) {
    write_frame_header(context.out.edit(datagram), conv_);
  }
  context.statistics.timeout_resends += kcp().timeouts() - timeouts;
  context.statistics.fast_resends += kcp().fast_resends() - fast_resends;
}

void Session::greet(const Context& context, Hello hello) {
  std::array<std::uint8_t, hello_size> body{};
  store_be(body.data(), hello.id);
  store_be(&body[4], hello.attempt);
  hello_ = hello;
  state_ = State::open;
  next_ping_ = context.now + context.options.heartbeat;
  send_control(context, MessageType::hello, body);
  notify(context, Notice::Kind::opened);
}

std::optional<Hello> Session::take_hello() {
  const auto message = driver_.receive();
  if (!message) return std::nullopt;
  if (type_of(*message) != MessageType::hello || message->size() != type_size + hello_size) {
    state_ = State::over;
    return std::nullopt;
  }
  return Hello{load_be<std::uint32_t>(&(*message)[2]), load_be<std::uint32_t>(&(*message)[6])};
}

void Session::welcome(const Context& context, Hello hello) {
  hello_ = hello;
  state_ = State::open;
  send_control(context, MessageType::welcome);
  notify(context, Notice::Kind::opened);
  take_messages(context);
}

void Session::reject(const Context& context) {
  // The answer shares a datagram with the hello's ACK. If that is lost the hello comes again, so
  // nothing need be remembered.
  driver_.retune(context.now, {.nodelay = {-1, -1, -1, 1}});
  send_control(context, MessageType::reject);
  framed(context, [&](const kcp::Output& output) { driver_.flush(context.now, output); });
  ++context.statistics.rejected_hellos;
  state_ = State::over;
}

void Session::close(const Context& context) {
  if (state_ != State::open) return;
  send_control(context, MessageType::close);
  framed(context, [&](const kcp::Output& output) { driver_.flush(context.now, output); });
  notify(context, Notice::Kind::closed);
  state_ = State::closing;
  next_ping_ = never;
}

void Session::abandon(const Context& context, Notice::Kind why) {
  if (state_ == State::open) notify(context, why);
  state_ = State::over;
}

bool Session::send(const Context& context, MessageType type, Bytes body, Buffer& scratch) {
  if (state_ != State::open) return false;
  // The stack is sure to be in the cache.
  std::array<std::uint8_t, type_size + advised_message_size> usual;  // NOLINT(*-member-init)
  const std::size_t size = type_size + body.size();
  if (size > usual.size()) scratch.resize(size);
  std::uint8_t* const typed = size > usual.size() ? scratch.data() : usual.data();
  store_be(typed, static_cast<std::uint16_t>(type));
  store_bytes(typed + type_size, body);
  bool accepted = false;
  framed(context, [&](const kcp::Output& output) {
    accepted = driver_.send(context.now, {typed, size}, output);
  });
  Statistics& statistics = context.statistics;
  if (accepted && body.size() > advised_message_size) ++statistics.large_messages;
  statistics.peak_send_queue = std::max<std::uint64_t>(statistics.peak_send_queue, kcp().waiting());
  return accepted;
}

bool Session::send(const Context& context, const Message& message, Buffer& scratch) {
  if (message.reliability != Reliability::unreliable || !context.options.bare_unreliable)
    return send(context, MessageType::game, message.bytes, scratch);
  const std::size_t size = frame_header_size + message.bytes.size();
  if (state_ != State::open || std::cmp_greater(size, context.options.kcp.mtu)) return false;
  BareFrame{conv_, message.bytes}.write({context.out.extend(size), size});
  context.out.post(route_);
  return true;
}

void Session::send_control(const Context& context, MessageType type, Bytes body) {
  std::array<std::uint8_t, type_size + hello_size> message{};
  store_be(message.data(), static_cast<std::uint16_t>(type));
  std::ranges::copy(body, message.begin() + type_size);
  framed(context, [&](const kcp::Output& output) {
    driver_.send(context.now, Bytes(message).first(type_size + body.size()), output);
  });
}

void Session::input(const Context& context, Address from, Bytes kcp_bytes) {
  if (from != route_.to) {
    if (!kcp().has_news(kcp_bytes)) {
      ++context.statistics.replayed_frames;
      challenge(context, from, kcp_bytes);
      return;
    }
    move_to(context, from);
  }
  if (driver_.input(context.now, kcp_bytes) != kcp::InputResult::ok) {
    ++context.statistics.bad_frames;
  } else if (state_ != State::pending) {
    last_heard_ = context.now;
  }
  if (state_ != State::pending) take_messages(context);
}

void Session::input(const Context& context, Address from, const BareFrame& frame) {
  if (state_ != State::open) {
    ++context.statistics.late_frames;
  } else if (from != route_.to) {
    // With no number, it cannot be told from a replay.
    ++context.statistics.replayed_frames;
    challenge(context, from, {});
  } else {
    last_heard_ = context.now;
    context.out.deliver(frame.message, hello_.id);
  }
}

/// A peer whose ACKs went to a dead address can only resend, which looks just like a replay.
void Session::challenge(const Context& context, Address address, Bytes kcp_bytes) {
  if (state_ == State::pending) return;
  const auto token = challenges_.issue(context.now, conv_, address, kcp_bytes);
  if (!token) return;
  ++context.statistics.path_challenges;
  context.out.write(PathFrame{conv_, PathFrame::Kind::challenge, *token}.encode());
  context.out.post({route_.from, address});
}

void Session::input(const Context& context, Address from, const PathFrame& frame) {
  if (frame.kind == PathFrame::Kind::challenge && from == route_.to) {
    context.out.write(PathFrame{conv_, PathFrame::Kind::answer, frame.token}.encode());
    context.out.post(route_);
    last_heard_ = context.now;
    return;
  }
  const auto resend =
      frame.kind == PathFrame::Kind::answer ? challenges_.answer(from, frame.token) : std::nullopt;
  if (!resend) {
    ++context.statistics.late_frames;
    return;
  }
  move_to(context, from);
  if (resend->empty()) {
    last_heard_ = context.now;
  } else {
    // Its ACK spares the peer another, longer timeout.
    input(context, from, Bytes(*resend));
  }
}

void Session::move_to(const Context& context, Address address) {
  route_.to = address;
  challenges_.clear();
  ++context.statistics.address_changes;
}

void Session::take_messages(const Context& context) {
  while (const auto message = driver_.receive()) {
    const MessageType type = type_of(*message);
    if (type == MessageType::close || type == MessageType::reject) {
      framed(context, [&](const kcp::Output& output) { driver_.flush(context.now, output); });
      abandon(context, type == MessageType::close ? Notice::Kind::closed : Notice::Kind::rejected);
      return;
    }
    if (state_ != State::open) continue;
    if (type == MessageType::ping) {
      send_control(context, MessageType::pong);
    } else if (type < MessageType::hello && message->size() >= type_size) {
      context.out.deliver(message->subspan(type_size), hello_.id);
    }
  }
  framed(context, [&](const kcp::Output& output) { driver_.finish_input(output); });
  if (state_ == State::closing && kcp().waiting() == 0) state_ = State::over;
}

void Session::tick(const Context& context) {
  ++context.statistics.wakeups;
  if (context.now >= expiry(context.options)) {
    if (state_ == State::open) {
      const bool unacked = context.options.liveness == Liveness::unacked;
      ++(unacked ? context.statistics.unacked_kicks : context.statistics.heartbeat_timeouts);
    }
    abandon(context, Notice::Kind::timed_out);
  }
  if (state_ == State::pending || state_ == State::over) return;
  if (context.now >= next_ping_) {
    next_ping_ = context.now + context.options.heartbeat;
    send_control(context, MessageType::ping);
  }
  framed(context, [&](const kcp::Output& output) { driver_.tick(context.now, output); });
}

Time Session::expiry(const Options& options) const {
  if (state_ == State::pending) return last_heard_ + options.pending_timeout;
  if (options.liveness == Liveness::heartbeat) return last_heard_ + options.timeout;
  const Time since = driver_.unacknowledged_since();
  return since == never ? never : since + options.unacked_limit;
}

Time Session::next_wake(const Options& options) const {
  if (state_ == State::over) return never;
  if (state_ == State::pending) return expiry(options);
  return std::min({driver_.next_wake(), next_ping_, expiry(options)});
}

void Session::notify(const Context& context, Notice::Kind kind) const {
  context.out.notify({.kind = kind, .peer = hello_.id, .session = conv_});
}

}  // namespace squall::session
