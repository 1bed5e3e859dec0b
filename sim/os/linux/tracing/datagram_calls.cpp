// Sending and receiving.
#include "squall/sim/os/linux/tracing/datagram_calls.hpp"

#include <sys/syscall.h>

#include "squall/sim/os/linux/tracing/call_table.hpp"
#include "squall/sim/os/linux/tracing/control_messages.hpp"
#include "squall/sim/os/linux/tracing/empty_reads.hpp"
#include "squall/sim/os/linux/tracing/file_calls.hpp"
#include "squall/sim/os/linux/tracing/socket_calls.hpp"

namespace squall::sim::tracing {
namespace {

using SharedFile = std::shared_ptr<OpenFile>;

/// A program's `msghdr`.
struct MessageHeader {
  Word name;
  socklen_t name_size;
  Word parts;
  Word part_count;
  Word control;
  Word control_size;
  int flags;
};
static_assert(sizeof(MessageHeader) == sizeof(msghdr));
constexpr Word most_messages = 1024;

long send_datagrams(Call& call, UdpSocket& socket, std::span<const Extent> from, Extent name,
                    Bytes control) {
  constexpr std::size_t largest = 65'507;
  SocketAddress to = socket.peer.value_or(SocketAddress());
  if (name.address != 0 && name.size != 0) {
    if (const long error = read_destination(call, socket, name, to)) return error;
  } else if (!socket.peer) {
    return -EDESTADDRREQ;
  }
  if (to.port == 0) return -EINVAL;
  if (size_of(from) > largest) return -EMSGSIZE;
  Buffer bytes(size_of(from));
  call.thread.gather(from, bytes);
  bind_to_any_port(call, socket);
  const std::size_t segment = segment_size(socket, control);
  for (Bytes rest = bytes;;) {
    const Bytes piece = rest.first(std::min(rest.size(), segment == 0 ? largest : segment));
    call.facilities.world.send(call.host.number, socket.address_towards(to), to, piece);
    rest = rest.subspan(piece.size());
    if (rest.empty()) break;
  }
  call.thread.stop_spinning();
  return std::ssize(bytes);
}

long send_message(Call& call, UdpSocket& socket, Word address) {
  constexpr Word most_control = 4096;
  const auto header = call.thread.read<MessageHeader>(address);
  if (header.control_size > most_control) return -ENOBUFS;
  return send_datagrams(call, socket, read_extents(call, header.parts, header.part_count),
                        {header.name, header.name_size},
                        call.thread.read_all<std::uint8_t>(header.control, header.control_size));
}

Outcome idle_if_refused(const Call& call, long result) {
  return result < 0 ? call.idle(result) : result;
}

/// For a socket that has nothing to read.
Outcome wait_for_datagram(Call& call, const SharedFile& file, Word flags) {
  const bool blocks = file->blocks();
  if (!blocks && (call.number() == SYS_recvmsg || call.number() == SYS_recvfrom))
    shorten_empty_reads(call, *file);
  if ((flags & (MSG_DONTWAIT | MSG_ERRQUEUE)) != 0 || !blocks) return call.idle(-EAGAIN);
  if (file->socket->is_shut_down) return call.idle(0);
  const Duration timeout = file->socket->receive_timeout();
  call.time_out_in(timeout);
  call.watch(file, POLLIN);
  // The kernel knows whether a signal's handler has the call made again.
  return call.wait(-EAGAIN, timeout == never ? left_to_kernel : Outcome(-EINTR));
}

const UdpSocket::Waiting* next_datagram(const SharedFile& file, Word flags) {
  return (flags & MSG_ERRQUEUE) == 0 ? file->socket->front() : nullptr;
}

long take_datagram(Call& call, const SharedFile& file, std::span<const Extent> into, Word flags) {
  const Buffer& bytes = file->socket->front()->bytes;
  const std::size_t size =
      (flags & MSG_TRUNC) == 0 ? std::min(bytes.size(), size_of(into)) : bytes.size();
  call.thread.scatter(bytes, into);
  if ((flags & MSG_PEEK) == 0) {
    file->socket->pop(file->copy);
    call.thread.stop_spinning();
  }
  return static_cast<long>(size);
}

long take_message(Call& call, const SharedFile& file, Word address, Word flags) {
  const UdpSocket& socket = *file->socket;
  const UdpSocket::Waiting& datagram = *socket.front();
  auto header = call.thread.read<MessageHeader>(address);
  const std::vector<Extent> into = read_extents(call, header.parts, header.part_count);
  if (header.name != 0)
    header.name_size = write_address(call, socket, datagram.from, {header.name, header.name_size});
  header.flags = datagram.bytes.size() > size_of(into) ? MSG_TRUNC : 0;
  Buffer control;
  for (const Buffer& message :
       control_messages(socket, datagram, datagram.arrived + call.offset_of(CLOCK_REALTIME))) {
    if (control.size() + load_le<Word>(message.data()) > header.control_size) {
      header.flags |= MSG_CTRUNC;
      break;
    }
    control.insert(control.end(), message.begin(), message.end());
  }
  header.control_size = std::min(header.control_size, control.size());
  call.thread.write_bytes(header.control, control.data(), header.control_size);
  call.thread.write(address, header);
  return take_datagram(call, file, into, flags);
}

Outcome on_sendto(Call& call, const SharedFile& file) {
  return idle_if_refused(
      call, send_datagrams(call, *file->socket, {{{call[1], call[2]}}}, {call[4], call[5]}, {}));
}

Outcome on_sendmsg(Call& call, const SharedFile& file) {
  return idle_if_refused(call, send_message(call, *file->socket, call[1]));
}

Outcome on_sendmmsg(Call& call, const SharedFile& file) {
  const Word count = std::min<Word>(static_cast<unsigned>(call[2]), most_messages);
  for (Word done = 0; done < count; ++done) {
    const Word address = call[1] + done * sizeof(mmsghdr);
    const long size = send_message(call, *file->socket, address);
    if (size < 0) return done > 0 ? done : call.idle(size);
    call.thread.write(address + sizeof(msghdr), static_cast<unsigned>(size));
  }
  return count;
}

Outcome on_recvfrom(Call& call, const SharedFile& file) {
  const UdpSocket::Waiting* const datagram = next_datagram(file, call[3]);
  if (datagram == nullptr) return wait_for_datagram(call, file, call[3]);
  if (call[4] != 0) {
    const auto room = call.thread.read<socklen_t>(call[5]);
    call.thread.write(call[5], write_address(call, *file->socket, datagram->from, {call[4], room}));
  }
  return take_datagram(call, file, {{{call[1], call[2]}}}, call[3]);
}

Outcome on_recvmsg(Call& call, const SharedFile& file) {
  return next_datagram(file, call[2]) == nullptr ? wait_for_datagram(call, file, call[2])
                                                 : take_message(call, file, call[1], call[2]);
}

/// As in Linux, its own timeout is looked at only when a datagram has come.
Outcome on_recvmmsg(Call& call, const SharedFile& file) {
  const Word count = std::min<Word>(static_cast<unsigned>(call[2]), most_messages);
  Wait& wait = call.thread.wait;
  if (!wait.has_begun) wait.enough_after = call.host.deadline_in(call.length_at(call[4]));
  while (wait.progress < count && next_datagram(file, call[3]) != nullptr) {
    const Word address = call[1] + wait.progress++ * sizeof(mmsghdr);
    call.thread.write(address + sizeof(msghdr),
                      static_cast<unsigned>(take_message(call, file, address, call[3])));
    if (wait.enough_after <= call.host.now) return wait.progress;
  }
  const bool has_enough = wait.progress > 0 && (call[3] & MSG_WAITFORONE) != 0;
  if (wait.progress == count || has_enough) return wait.progress;
  const Outcome outcome = wait_for_datagram(call, file, call[3]);
  return wait.progress > 0 && outcome.kind != Outcome::Kind::waits ? wait.progress : outcome;
}

/// Where a call that sends names its receiver, if it does.
Extent receiver_of(const Call& call) {
  if (call.number() == SYS_sendto) return {call[4], call[4] == 0 ? 0 : call[5]};
  const auto header = call.thread.read<MessageHeader>(call[1]);
  return {header.name, header.name == 0 ? 0 : header.name_size};
}

template <Outcome (*OnUdp)(Call&, const SharedFile&), int Events, std::size_t FlagsAt>
Outcome by_kind_of_socket(Call& call) {
  const SharedFile file = call.file(call.integer(0));
  if (file && file->socket) return OnUdp(call, file);
  if (const long error = Events == POLLOUT ? refuse_local_name(call, receiver_of(call)) : 0)
    return call.idle(error);
  return when_ready(call, file, Events, (call[FlagsAt] & MSG_DONTWAIT) == 0);
}

}  // namespace

Outcome write_datagram(Call& call, UdpSocket& socket, std::span<const Extent> from) {
  return idle_if_refused(call, send_datagrams(call, socket, from, {}, {}));
}

Outcome read_datagram(Call& call, const SharedFile& file, std::span<const Extent> into) {
  return file->socket->front() == nullptr ? wait_for_datagram(call, file, 0)
                                          : take_datagram(call, file, into, 0);
}

CallFamily datagram_calls() {
  return {{SYS_sendto, by_kind_of_socket<on_sendto, POLLOUT, 3>},
          {SYS_sendmsg, by_kind_of_socket<on_sendmsg, POLLOUT, 2>},
          {SYS_sendmmsg, by_kind_of_socket<on_sendmmsg, POLLOUT, 3>},
          {SYS_recvfrom, by_kind_of_socket<on_recvfrom, POLLIN, 3>},
          {SYS_recvmsg, by_kind_of_socket<on_recvmsg, POLLIN, 2>},
          {SYS_recvmmsg, by_kind_of_socket<on_recvmmsg, POLLIN, 3>}};
}

}  // namespace squall::sim::tracing
