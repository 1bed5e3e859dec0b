#include "squall/sim/os/linux/tracing/call.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/un.h>

#include <algorithm>

#include "squall/sim/os/linux/system_call.hpp"

namespace squall::sim::tracing {
namespace {

Descriptor borrow(const Process& process, long descriptor) {
  return Descriptor(
      static_cast<int>(syscall(SYS_pidfd_getfd, process.handle.get(), descriptor, 0)));
}

/// Such as an `eventfd` or an `epoll`, which some kernels show as regular files.
bool is_anonymous(const Descriptor& file) {
  struct statfs system{};
  return fstatfs(file.get(), &system) == 0 && system.f_type == ANON_INODE_FS_MAGIC;
}

}  // namespace

std::shared_ptr<OpenFile> Call::file(int descriptor) const {
  Process& process = thread.process;
  if (const auto known = process.files.find(descriptor); known != process.files.end())
    return known->second;
  Descriptor copy = borrow(process, descriptor);
  struct stat about{};
  if (!copy || fstat(copy.get(), &about) != 0) return nullptr;

  using enum OpenFile::Kind;
  OpenFile found;
  const auto ours =
      std::ranges::find(host.stand_ins, about.st_ino, &std::pair<ino_t, OpenFile>::first);
  if (S_ISSOCK(about.st_mode) && ours != host.stand_ins.end()) {
    found = {ours->second.kind, std::move(copy), ours->second.socket, ours->second.timer};
  } else if (S_ISCHR(about.st_mode) && about.st_rdev == facilities.terminal) {
    found.kind = terminal;
  } else if (S_ISCHR(about.st_mode) &&
             (about.st_rdev == makedev(1, 8) || about.st_rdev == makedev(1, 9))) {
    found.kind = random;
  } else if (!S_ISREG(about.st_mode) || is_anonymous(copy)) {
    found = {stream, std::move(copy)};
  }
  return process.files[descriptor] = std::make_shared<OpenFile>(std::move(found));
}

Outcome Call::open_stand_in(int flags, const std::function<OpenFile(Descriptor)>& make) {
  const auto type = static_cast<Word>(SOCK_STREAM | (flags & (O_NONBLOCK | O_CLOEXEC)));
  const long descriptor = facilities.stops.perform(thread, SYS_socket, {AF_UNIX, type});
  if (descriptor < 0) return descriptor;
  const Descriptor theirs = borrow(thread.process, descriptor);
  sockaddr_un name{};
  auto* const address = reinterpret_cast<sockaddr*>(&name);
  socklen_t size = sizeof name;
  struct stat about{};
  check_call(getsockname(facilities.doorbell_maker.get(), address, &size) == 0 &&
                 connect(theirs.get(), address, size) == 0 && fstat(theirs.get(), &about) == 0,
             "making a socket for a program");
  Descriptor ours(accept4(facilities.doorbell_maker.get(), nullptr, nullptr, SOCK_CLOEXEC));
  check_call(static_cast<bool>(ours), "making a socket for a program");
  host.forget_closed();
  host.stand_ins.emplace_back(about.st_ino, make(std::move(ours)));
  return descriptor;
}

/// The clocks of other threads' and processes' work have negative numbers.
Duration Call::offset_of(clockid_t clock) const {
  const bool is_fixed = clock >= 0 && clock < ClockPage::clocks;
  return facilities.clock.offsets.at(
      static_cast<std::size_t>(is_fixed ? clock : CLOCK_PROCESS_CPUTIME_ID));
}

Duration Call::time_until(clockid_t clock, Duration time) const {
  return time == never ? never : time - offset_of(clock) - host.reading;
}

Duration Call::length_at(Word address, Duration unit) const {
  if (address == 0) return never;
  const auto [seconds, parts] = thread.read<timespec>(address);
  return seconds > UINT32_MAX
             ? never
             : std::max(seconds, 0L) * 1s + std::clamp<std::int64_t>(parts, 0, 1s / unit) * unit;
}

void Call::time_out_in(Duration length) {
  if (!thread.wait.has_begun) thread.wait.until = host.deadline_in(length);
}

void Call::watch(const std::shared_ptr<OpenFile>& file, int events) {
  if (!thread.wait.has_begun) thread.wait.watches.push_back({file, events});
}

Outcome Call::wait(Outcome timed_out, Outcome interrupted, Word mask) {
  if (thread.wait.until <= host.now) return thread.wait.has_begun ? timed_out : idle(timed_out);
  if (has_signal(mask)) return interrupted;
  thread.wait.has_begun = true;
  thread.stop_spinning();
  return Outcome::Kind::waits;
}

bool Call::has_signal(Word mask) const {
  if (!thread.may_have_signals) return false;
  const SignalState signals(thread);
  thread.may_have_signals = signals.pending != 0;
  const Word blocked = mask == 0 ? signals.blocked : thread.read<Word>(mask);
  return (signals.pending & ~blocked & ~signals.ignored) != 0;
}

bool Call::has_spun_out(std::int64_t weight) const { return (thread.patience -= weight) < 0; }

Outcome Call::refuse(int error, Oddity oddity, const std::string& deed) const {
  facilities.world.warn(host.number, oddity, deed);
  return idle(-error);
}

Outcome Call::refuse_call(const std::string& name, int error) const {
  return refuse(error, Oddity::call_refused, "called " + name);
}

timespec as_timespec(Duration length) { return {length / 1s, (length % 1s).count()}; }

timeval as_timeval(Duration length) { return {length / 1s, length % 1s / 1us}; }

}  // namespace squall::sim::tracing
