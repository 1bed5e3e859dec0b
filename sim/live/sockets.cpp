#include "squall/sim/live/sockets.hpp"

#include <fmt/format.h>

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>
#include <asio/steady_timer.hpp>
#include <charconv>
#include <map>

#include "squall/sim/base/files.hpp"

namespace squall::sim {
namespace {

using Udp = asio::ip::udp;

Udp::endpoint to_endpoint(Address address) {
  return {asio::ip::address_v4(address.host), address.port};
}
Address to_address(const Udp::endpoint& endpoint) {
  return {endpoint.address().to_v4().to_uint(), endpoint.port()};
}

}  // namespace

Address parse_address(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  const char* const end = text.data() + text.size();
  std::uint16_t port = 0;
  if (const auto parsed = std::from_chars(text.data() + (colon + 1), end, port);
      parsed.ec != std::errc() || parsed.ptr != end) {
    throw BadInput(fmt::format(
        "\"{}\" is not an address; write HOST:PORT, or a port from 0 to 65535 on loopback", text));
  }
  if (colon == std::string::npos || colon == 0) return {loopback, port};
  asio::io_context context;
  asio::error_code error;
  const auto found = Udp::resolver(context).resolve(Udp::v4(), text.substr(0, colon), "0",
                                                    Udp::resolver::flags(), error);
  if (error) throw BadInput(fmt::format("{}: is no IPv4 host: {}", text, error.message()));
  return {to_address(*found.begin()).host, port};
}

struct Sockets::State {
  struct Open {
    Udp::socket socket;
    Receiver receiver;
    bool is_connected;
  };

  Socket open(Address address, Receiver receiver, bool connects) {
    constexpr int roomy = 4 << 20;
    Udp::socket socket(context);
    try {
      socket.open(Udp::v4());
      socket.non_blocking(true);
      socket.set_option(Udp::socket::receive_buffer_size(roomy));
      connects ? socket.connect(to_endpoint(address)) : socket.bind(to_endpoint(address));
    } catch (const std::system_error& error) {
      throw BadInput(fmt::format("cannot {} {}: {}", connects ? "reach" : "listen on",
                                 to_string(address), error.code().message()));
    }
    sockets.emplace(++opened, Open{std::move(socket), std::move(receiver), connects});
    watch(opened);
    return opened;
  }

  void watch(Socket id) {
    sockets.at(id).socket.async_wait(Udp::socket::wait_read,
                                     [this, id](const asio::error_code& /*error*/) {
                                       if (sockets.contains(id)) take_one(id);
                                     });
  }

  void take_one(Socket id) {
    Open& open = sockets.at(id);
    Udp::endpoint from;
    asio::error_code error;
    const std::size_t size = open.socket.receive_from(asio::buffer(buffer), from, 0, error);
    if (error == asio::error::would_block) {
      watch(id);
      return;
    }
    // Readiness is edge-triggered, so reading goes on until it would block, in turn with the rest.
    asio::post(context, [this, id] {
      if (sockets.contains(id)) take_one(id);
    });
    if (error) {
      // Windows tells a listening socket too, of any client that has left.
      unreachable += open.is_connected ? 1 : 0;
    } else {
      open.receiver(to_address(from), Bytes(buffer).first(size));
    }
  }

  asio::io_context context{1};
  asio::steady_timer timer{context};
  std::chrono::steady_clock::time_point origin = std::chrono::steady_clock::now();
  std::map<Socket, Open> sockets;
  Socket opened = 0;
  Buffer buffer = Buffer(65536);
  std::uint64_t unreachable = 0;
  std::uint64_t failed_sends = 0;
};

Sockets::Sockets() : state_(std::make_unique<State>()) {}
Sockets::~Sockets() = default;

Sockets::Socket Sockets::listen(Address local, Receiver receiver) {
  return state_->open(local, std::move(receiver), false);
}
Sockets::Socket Sockets::connect(Address peer, Receiver receiver) {
  return state_->open(peer, std::move(receiver), true);
}
void Sockets::close(Socket socket) { state_->sockets.erase(socket); }
Address Sockets::address_of(Socket socket) const {
  return to_address(state_->sockets.at(socket).socket.local_endpoint());
}

void Sockets::send(Socket socket, Address to, Bytes datagram) {
  asio::error_code error;
  state_->sockets.at(socket).socket.send_to(asio::buffer(datagram.data(), datagram.size()),
                                            to_endpoint(to), 0, error);
  if (error)
    ++(error == asio::error::connection_refused ? state_->unreachable : state_->failed_sends);
}

Time Sockets::now() const { return std::chrono::steady_clock::now() - state_->origin; }

void Sockets::wait(Time until) {
  if (const Time present = now(); until > present) {
    state_->timer.expires_at(state_->origin + std::min<Time>(until, present + 100ms));
    state_->timer.async_wait([](const asio::error_code& /*error*/) {});
    state_->context.run_one();
    state_->timer.cancel();
  }
  constexpr int most_at_once = 64;
  for (int handled = 0; handled < most_at_once && state_->context.poll_one() > 0;) ++handled;
  state_->context.restart();
}

std::uint64_t Sockets::unreachable() const { return state_->unreachable; }
std::uint64_t Sockets::failed_sends() const { return state_->failed_sends; }

}  // namespace squall::sim
