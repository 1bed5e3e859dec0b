// Waiting for any of several files.
#include <sys/epoll.h>
#include <sys/syscall.h>

#include "squall/sim/os/linux/tracing/call_table.hpp"

namespace squall::sim::tracing {
namespace {

constexpr Word most_polled = 1U << 20U;

Duration milliseconds_or_never(int count) { return count < 0 ? never : count * 1ms; }

/// The kernel sees the signal at once, and alone can run its handler under the call's mask.
Outcome wait_for_files(Call& call, Word mask) {
  return call.wait(0, mask == 0 ? Outcome(-EINTR) : left_to_kernel, mask);
}

Outcome poll_files(Call& call, Duration timeout, Word mask) {
  if (call[1] > most_polled) return -EINVAL;
  std::vector<pollfd> polled = call.thread.read_all<pollfd>(call[0], call[1]);
  call.time_out_in(timeout);
  long ready = 0;
  bool has_changed = false;
  for (pollfd& each : polled) {
    const auto file = each.fd < 0 ? nullptr : call.file(each.fd);
    const int without_file = each.fd < 0 ? 0 : POLLNVAL;
    const auto events = static_cast<short>(file ? file->events(each.events) : without_file);
    has_changed = std::exchange(each.revents, events) != events || has_changed;
    ready += events == 0 ? 0 : 1;
    if (file) call.watch(file, each.events);
  }
  if (has_changed) call.thread.write_bytes(call[0], polled.data(), polled.size() * sizeof(pollfd));
  if (ready == 0) return wait_for_files(call, mask);
  return call.thread.wait.has_begun ? ready : call.idle(ready);
}

Outcome select_files(Call& call, Duration unit, Word mask) {
  constexpr std::array wanted{POLLIN, POLLOUT, POLLPRI};
  constexpr std::array counted{POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
  const auto limit = static_cast<std::uint32_t>(call[0]);
  if (limit > most_polled) return -EINVAL;
  if (!call.thread.wait.has_begun) call.time_out_in(call.length_at(call[4], unit));
  long ready = 0;
  std::array<std::vector<Word>, 3> sets;
  for (std::size_t kind = 0; kind < sets.size(); ++kind) {
    if (call[1 + kind] == 0) continue;
    std::vector<Word>& set = sets[kind] =
        call.thread.read_all<Word>(call[1 + kind], (limit + 63) / 64);
    for (std::uint32_t descriptor = 0; descriptor < limit; ++descriptor) {
      const Word bit = Word{1} << descriptor % 64;
      if ((set[descriptor / 64] & bit) == 0) continue;
      const auto file = call.file(static_cast<int>(descriptor));
      if (!file) return call.idle(-EBADF);
      const int events = file->events(wanted[kind]);
      // A hang-up that does not count would end every wait.
      if (events == 0) call.watch(file, wanted[kind]);
      if ((events & counted[kind]) == 0) set[descriptor / 64] &= ~bit;
      ready += (events & counted[kind]) == 0 ? 0 : 1;
    }
  }
  Outcome outcome = ready == 0 ? wait_for_files(call, mask) : ready;
  if (ready > 0 && !call.thread.wait.has_begun) outcome = call.idle(ready);
  if (outcome.kind != Outcome::Kind::answered) return outcome;
  for (std::size_t kind = 0; outcome.result >= 0 && kind < sets.size(); ++kind)
    call.thread.write_bytes(call[1 + kind], sets[kind].data(), sets[kind].size() * sizeof(Word));
  if (const Time until = call.thread.wait.until; until != never) {
    const Duration left = std::max(until - call.host.reading, 0ns);
    call.thread.write(call[4], std::array{left / 1s, left % 1s / unit});
  }
  return outcome;
}

/// The kernel keeps the set, and is asked only when it has something to say.
Outcome wait_for_epoll(Call& call, Duration timeout, Word mask) {
  const auto file = call.file(call.integer(0));
  if (!file) return -EBADF;
  if (file->events(POLLIN) != 0)
    return call.thread.wait.has_begun ? left_to_kernel : call.idle(left_to_kernel);
  call.time_out_in(timeout);
  call.watch(file, POLLIN);
  return wait_for_files(call, mask);
}

Outcome on_epoll_ctl(Call& call) {
  const auto file = call.integer(1) == EPOLL_CTL_ADD ? call.file(call.integer(2)) : nullptr;
  if (file && (file->socket || file->timer))
    (file->socket ? file->socket->bell : file->timer->bell)
        .connect_to_epoll(file->events(POLLIN) != 0);
  return left_to_kernel;
}

Outcome on_pselect6(Call& call) {
  return select_files(call, 1ns, call[5] == 0 ? 0 : call.thread.read<Word>(call[5]));
}

}  // namespace

CallFamily poll_calls() {
  return {
      {SYS_poll,
       [](Call& call) { return poll_files(call, milliseconds_or_never(call.integer(2)), 0); }},
      {SYS_ppoll, [](Call& call) { return poll_files(call, call.length_at(call[2]), call[3]); }},
      {SYS_select, [](Call& call) { return select_files(call, 1us, 0); }},
      {SYS_pselect6, on_pselect6},
      {SYS_epoll_ctl, on_epoll_ctl},
      {SYS_epoll_wait,
       [](Call& call) { return wait_for_epoll(call, milliseconds_or_never(call.integer(3)), 0); }},
      {SYS_epoll_pwait,
       [](Call& call) {
         return wait_for_epoll(call, milliseconds_or_never(call.integer(3)), call[4]);
       }},
      {SYS_epoll_pwait2,
       [](Call& call) { return wait_for_epoll(call, call.length_at(call[3]), call[4]); }}};
}

}  // namespace squall::sim::tracing
