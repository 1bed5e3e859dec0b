// Reading, writing and closing, of whatever kind of file.
#include "squall/sim/os/linux/tracing/file_calls.hpp"

#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <climits>
#include <csignal>

#include "squall/sim/os/linux/tracing/call_table.hpp"
#include "squall/sim/os/linux/tracing/datagram_calls.hpp"
#include "squall/sim/os/linux/tracing/empty_reads.hpp"

namespace squall::sim::tracing {
namespace {

/// A call may move fewer bytes than it was asked to.
constexpr std::size_t most_moved = 1U << 24U;

std::vector<Extent> extents_of(const Call& call) {
  const bool is_vectored = call.number() == SYS_readv || call.number() == SYS_writev;
  return is_vectored ? read_extents(call, call[1], call[2])
                     : std::vector<Extent>{{call[1], call[2]}};
}

Buffer bytes_written(const Call& call) {
  const std::vector<Extent> from = extents_of(call);
  Buffer bytes(std::min(size_of(from), most_moved));
  call.thread.gather(from, bytes);
  return bytes;
}

Outcome read_random(Call& call) {
  const std::vector<Extent> into = extents_of(call);
  const Buffer bytes = call.host.random_bytes(std::min(size_of(into), most_moved));
  call.thread.scatter(bytes, into);
  return bytes.size();
}

Outcome read_timer(Call& call, const std::shared_ptr<OpenFile>& file) {
  TimerFile& timer = *file->timer;
  const std::vector<Extent> into = extents_of(call);
  if (size_of(into) < sizeof timer.expirations) return -EINVAL;
  if (timer.expirations == 0) return when_ready(call, file, POLLIN);
  Buffer count;
  append_le(count, std::exchange(timer.expirations, 0));
  timer.bell.silence(file->copy);
  call.thread.scatter(count, into);
  return count.size();
}

Outcome on_read(Call& call) {
  using enum OpenFile::Kind;
  const auto file = call.file(call.integer(0));
  const OpenFile::Kind kind = file ? file->kind : plain;
  if (kind == random) return read_random(call);
  if (kind == plain || call.number() == SYS_pread64) return left_to_kernel;
  if (kind == udp) return read_datagram(call, file, extents_of(call));
  return kind == timer ? read_timer(call, file) : when_ready(call, file, POLLIN);
}

Outcome print_lines(Call& call) {
  constexpr std::size_t longest_line = 1U << 16U;
  const Buffer bytes = bytes_written(call);
  std::string& line = call.thread.process.begun_lines[call.integer(0)];
  for (const std::uint8_t byte : bytes) {
    if (byte != '\n') line += static_cast<char>(byte);
    if (byte == '\n' || line.size() == longest_line)
      call.facilities.world.print(call.host.number, std::exchange(line, ""));
  }
  return bytes.size();
}

/// The kernel would wait for room halfway through, so it is written here, as its reader makes room.
Outcome write_in_parts(Call& call, const std::shared_ptr<OpenFile>& file) {
  const Buffer bytes = bytes_written(call);
  std::size_t& done = call.thread.wait.progress;
  while (done < bytes.size() && file->events(POLLOUT) == POLLOUT) {
    const ssize_t written =
        write(file->copy.get(), &bytes[done], std::min<std::size_t>(bytes.size() - done, PIPE_BUF));
    if (written <= 0) break;
    done += static_cast<std::size_t>(written);
  }
  const Outcome outcome = done == bytes.size() ? left_to_kernel : when_ready(call, file, POLLOUT);
  return done > 0 && outcome.kind != Outcome::Kind::waits ? done : outcome;
}

Outcome on_write(Call& call) {
  using enum OpenFile::Kind;
  const auto file = call.file(call.integer(0));
  const OpenFile::Kind kind = file ? file->kind : plain;
  if (kind == terminal) return print_lines(call);
  if (kind == udp) return write_datagram(call, *file->socket, extents_of(call));
  if (kind != stream) return kind == timer ? Outcome(-EINVAL) : left_to_kernel;
  return size_of(extents_of(call)) > PIPE_BUF && file->blocks() ? write_in_parts(call, file)
                                                                : when_ready(call, file, POLLOUT);
}

Outcome on_setting_flags(Call& call) {
  forget_empty_reads(call.host);
  return left_to_kernel;
}

Outcome on_ioctl(Call& call) {
  if (call.integer(1) == FIONBIO) return on_setting_flags(call);
  const auto file = call.integer(1) == FIONREAD ? call.file(call.integer(0)) : nullptr;
  if (!file || !file->socket) return left_to_kernel;
  const UdpSocket::Waiting* const next = file->socket->front();
  call.thread.write(call[2], next == nullptr ? 0 : static_cast<int>(next->bytes.size()));
  return next == nullptr ? call.idle(0) : 0;
}

/// Our copies would keep them open.
Outcome forget_files(Call& call, Word first, Word last) {
  std::erase_if(call.thread.process.files, [&](const auto& each) {
    return std::cmp_greater_equal(each.first, static_cast<unsigned>(first)) &&
           std::cmp_less_equal(each.first, static_cast<unsigned>(last));
  });
  call.host.may_have_closed = true;
  forget_empty_reads(call.host);
  return left_to_kernel;
}

Outcome on_dup2(Call& call) { return forget_files(call, call[1], call[1]); }

}  // namespace

Outcome when_ready(Call& call, const std::shared_ptr<OpenFile>& file, int events, bool may_wait) {
  const int ready = file ? file->events(events) : events;
  if ((ready & events) != 0) return left_to_kernel;
  if (ready != 0 || !may_wait || !file->blocks()) return call.idle(left_to_kernel);
  call.watch(file, events);
  return call.wait(0, left_to_kernel);
}

std::vector<Extent> read_extents(const Call& call, Word address, Word count) {
  if (count > IOV_MAX) throw BadAddress();
  return call.thread.read_all<Extent>(address, count);
}

void flush_lines(ProgramWorld& world, const GuestHost& host, Process& process) {
  for (auto& [descriptor, line] : process.begun_lines) {
    if (!line.empty()) world.print(host.number, std::exchange(line, ""));
  }
}

CallFamily file_calls() {
  return {{SYS_read, on_read},
          {SYS_readv, on_read},
          {SYS_pread64, on_read},
          {SYS_write, on_write},
          {SYS_writev, on_write},
          {SYS_ioctl, on_ioctl},
          {SYS_fcntl, on_setting_flags},
          {SYS_close, [](Call& call) { return forget_files(call, call[0], call[0]); }},
          {SYS_close_range, [](Call& call) { return forget_files(call, call[0], call[1]); }},
          {SYS_dup2, on_dup2},
          {SYS_dup3, on_dup2}};
}

}  // namespace squall::sim::tracing
