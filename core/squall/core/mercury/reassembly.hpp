#pragma once

#include "squall/core/mercury/message.hpp"
#include "squall/core/mercury/packet.hpp"
#include "squall/core/mercury/state_codec.hpp"

namespace squall::mercury {

/// Where received messages go, and what is said about their origin.
struct Recipient {
  const InterfaceTable& table;
  Inbox& inbox;
  Address from{};
  std::optional<ChannelKey> channel{};
};

/// Whether the original takes a fragment to lie outside its own range, which it does not wrap.
inline bool is_past_the_wrap(const Packet& packet) {
  return packet.has(flag::fragment) && packet.number.value() < packet.fragment.first.value();
}

/// Joins packets, given in order, into bundles and hands up their messages. A bundle with a packet
/// missing is given up when a later packet shows the gap.
class Reassembly {
 public:
  /// False if a complete bundle held a malformed message; those before it are still handed up.
  bool add(const Packet& packet, const Recipient& recipient);
  void transfer(StateCodec& codec);

  /// Whether part of a bundle is here, and the rest is not.
  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] bool is_next_fragment(const Packet& packet) const {
    return open_ && packet.has(flag::fragment) && packet.fragment == range_ &&
           packet.number == next_;
  }

  /// Where one packet's messages start in its bundle, and its first request, as in `Packet`.
  struct RequestChain {
    std::uint32_t base = 0;
    std::uint16_t first_request = 0;
  };

 private:
  Buffer bytes_;
  std::vector<RequestChain> chains_;
  FragmentRange range_;
  Seq next_;
  bool open_ = false;
};

}  // namespace squall::mercury
