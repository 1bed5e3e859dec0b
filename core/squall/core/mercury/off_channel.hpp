#pragma once

#include <map>
#include <set>

#include "squall/core/mercury/channel.hpp"

namespace squall::mercury {

/// Bundles between hosts that have no channel. A reliable one is acknowledged packet by packet,
/// resent on a fixed timer and delivered once, in no particular order.
class OffChannel {
 public:
  static constexpr Duration resend_interval = 200ms;
  static constexpr std::uint32_t max_resends = 50;
  /// Of each kind held: unacknowledged, remembered as seen, and waiting for other fragments.
  static constexpr std::size_t max_packets = 16384;

  OffChannel(Address local, const ChannelOptions& options)
      : local_(local),
        capacity_(options.capacity()),
        checksum_(options.checksum),
        is_original_(options.quirks.is_original()) {}

  bool send(const Context& context, Address to, const OutMessage& message, LengthForm form);
  Outcome receive(const Context& context, const Packet& packet, const Recipient& recipient);
  void tick(const Context& context, Inbox& inbox);
  [[nodiscard]] Time next_wake() const { return resends_.empty() ? never : resends_.front().due; }

 private:
  using PacketKey = std::pair<Address, std::uint32_t>;
  struct Timer {
    Time due;
    PacketKey key;
    std::optional<std::uint32_t> bundle{};  ///< For a fragment, its first number.
  };
  struct Pending {
    Cargo cargo;
    std::uint32_t resends = 0;
  };
  void transmit(const Context& context, Address to, Packet packet, Resend why) const;
  void assemble(const Context& context, const Packet& packet, const Recipient& recipient);
  void forget_old(Time now);

  Address local_;
  std::size_t capacity_;
  bool checksum_;
  bool is_original_;
  Seq next_number_{1};
  std::map<PacketKey, Pending> unacknowledged_;
  Ring<Timer> resends_;
  std::set<PacketKey> seen_;
  Ring<Timer> expiries_;
  std::map<PacketKey, std::map<std::uint32_t, Cargo>> fragments_;  ///< By first, then by offset.
};

}  // namespace squall::mercury
