#include "squall/sim/plugin/process_transport.hpp"

#include "squall/sim/base/isolator.hpp"
#include "squall/sim/transports/happening.hpp"

namespace squall::sim::process {
namespace {

squall_promises promises_in(const Frame& frame) {
  const auto word = [&](std::size_t index) {
    return static_cast<std::uint32_t>(
        std::clamp<std::int64_t>(frame.numbers.at(index), 0, UINT32_MAX));
  };
  return {
      {word(0), word(1), word(2), word(3)}, word(4), word(5), frame.numbers[6], frame.numbers[7]};
}

}  // namespace

ProcessTransport::ProcessTransport(Dialogue& dialogue, const GuestOptions& options,
                                   GuestBoundary boundary)
    : dialogue_(dialogue), boundary_(std::move(boundary)) {
  std::string listed;
  for (const auto& [name, value] : options) listed.append(name + '\0').append(value + '\0');
  const squall_setup2 setup = boundary_.setup();
  dialogue.ask(0ns, Request::create,
               {endpoint_, setup.now, setup.is_server, setup.client, setup.channels, setup.tick,
                static_cast<std::int64_t>(setup.seed)},
               bytes_of(listed));
  promises_ = boundary_.promises(GuestBoundary::usual_promises());
  Frame frame = dialogue.next();
  if (frame.kind == Reply::promise) {
    promises_ = boundary_.promises(promises_in(frame));
    frame = dialogue.next();
  }
  if (frame.kind != Reply::done)
    dialogue.fail("sent a malformed reply: create takes a promise and done, and no more");
  if (frame.numbers[0] != 0) throw BadInput("refused its options: " + excerpt_of(frame.text()));
  wake_ = boundary_.wake(frame.numbers[1]);
}

SendResult ProcessTransport::send(Time now, const Message& message, Outbox& out) {
  const squall_message given = boundary_.message(message);
  dialogue_.ask(now, Request::send,
                {endpoint_, boundary_.clock(now), given.client, given.channel, given.reliability},
                message.bytes);
  return GuestBoundary::send_result(take_replies(out));
}

void ProcessTransport::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  const auto from = static_cast<std::int64_t>(boundary_.sender_of(route));
  dialogue_.ask(now, Request::receive, {endpoint_, boundary_.clock(now), from}, datagram);
  take_replies(out);
}

void ProcessTransport::tick(Time now, Outbox& out) {
  dialogue_.ask(now, Request::tick, {endpoint_, boundary_.clock(now)});
  take_replies(out);
}

void ProcessTransport::command(Time now, const Command& command, Outbox& out) {
  const auto number = boundary_.command(command);
  if (!number) return;
  dialogue_.ask(now, Request::command, {endpoint_, boundary_.clock(now), *number});
  take_replies(out);
}

std::int64_t ProcessTransport::take_replies(Outbox& out) {
  boundary_.begin_call();
  Frame frame = dialogue_.next();
  for (; frame.kind != Reply::done; frame = dialogue_.next()) take_output(frame, out);
  wake_ = boundary_.wake(frame.numbers[1]);
  return frame.numbers[0];
}

void ProcessTransport::take_output(const Frame& frame, Outbox& out) try {
  const auto& numbers = frame.numbers;
  switch (frame.kind) {
    case Reply::post:
      boundary_.post(static_cast<std::uint64_t>(numbers[0]), frame.bytes, numbers[1] != 0, out);
      break;
    case Reply::deliver:
      boundary_.deliver(numbers[0], numbers[1], frame.bytes, out);
      break;
    case Reply::notify:
      boundary_.notify(numbers[0], numbers[1], numbers[2], out);
      break;
    case Reply::count:
      boundary_.count(frame.text(), static_cast<std::uint64_t>(numbers[0]));
      break;
    default:
      throw ForeignFault{"sent a malformed reply: only create takes a promise"};
  }
} catch (const ForeignFault& fault) {
  dialogue_.fail(fault.what());
}

}  // namespace squall::sim::process
