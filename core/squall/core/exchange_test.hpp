#pragma once

#include <string>

#include "squall/core/transport.hpp"

namespace squall {

/// One transport under test, and all that it has produced.
struct Party {
  struct Sent {
    Route route;
    Buffer bytes;
    Resend resend;
  };

  SendResult say(std::string_view text, Peer peer = 0) {
    return transport.send(
        now,
        {.bytes = {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}, .peer = peer},
        out);
  }
  void take(const std::vector<Sent>& datagrams) {
    for (const Sent& each : datagrams) transport.receive(now, each.route, each.bytes, out);
  }
  /// The datagrams since the last look.
  std::vector<Sent> output() {
    std::vector<Sent> sent;
    for (const auto& each : out.datagrams())
      sent.push_back({each.route, {out.bytes(each).begin(), out.bytes(each).end()}, each.resend});
    for (const auto& each : out.deliveries())
      heard.emplace_back(out.bytes(each).begin(), out.bytes(each).end());
    for (const Notice& notice : out.notices()) notices.push_back(notice.kind);
    out.clear();
    return sent;
  }
  std::vector<Sent> tick() {
    transport.tick(now, out);
    return output();
  }

  Transport& transport;
  const Time& now;
  Outbox out{};
  std::vector<std::string> heard{};
  std::vector<Notice::Kind> notices{};
};

}  // namespace squall
