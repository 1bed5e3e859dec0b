#include <cstdio>
#include <squall/core/kcp/kcp_transport.hpp>

int main() {
  const squall::kcp::Options turbo{.nodelay = {1, 10, 2, 1}};
  squall::kcp::KcpTransport client(turbo, {});
  squall::kcp::KcpTransport server(turbo, {});
  squall::Outbox sent;
  squall::Outbox received;
  client.send({}, {.bytes = squall::Buffer{'h', 'i'}}, sent);
  client.tick({}, sent);
  for (const auto& each : sent.datagrams()) server.receive({}, {}, sent.bytes(each), received);
  for (const auto& each : received.deliveries()) std::printf("got %zu bytes\n", each.size);
}
