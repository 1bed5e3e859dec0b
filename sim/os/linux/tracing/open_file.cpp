#include "squall/sim/os/linux/tracing/open_file.hpp"

#include <fcntl.h>

namespace squall::sim::tracing {

int OpenFile::events(int wanted) const {
  constexpr int readable = POLLIN | POLLRDNORM;
  constexpr int writable = POLLOUT | POLLWRNORM;
  switch (kind) {
    case Kind::stream: {
      pollfd watched{copy.get(), static_cast<short>(wanted), 0};
      while (poll(&watched, 1, 0) < 0 && errno == EINTR) continue;
      return watched.revents;
    }
    case Kind::udp:
      return wanted & (writable | (socket->is_readable() ? readable : 0));
    case Kind::timer:
      return wanted & (timer->expirations > 0 ? readable : 0);
    case Kind::terminal:
      return wanted & writable;
    default:
      return wanted & (readable | writable);
  }
}

bool OpenFile::blocks() const { return (fcntl(copy.get(), F_GETFL) & O_NONBLOCK) == 0; }

}  // namespace squall::sim::tracing
