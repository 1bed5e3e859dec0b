#pragma once

#include <optional>

#include "squall/core/mercury/receive_window.hpp"
#include "squall/core/mercury/state_codec.hpp"

namespace squall::mercury {

/// Which channel this is, where its peer lives, and which of its lives this is: each reset and each
/// offload raises the version.
class Identity {
 public:
  Identity(Route route, std::uint32_t index, bool auto_switch)
      : route_(route), index_(index), auto_switch_(auto_switch) {}

  [[nodiscard]] const Route& route() const { return route_; }
  [[nodiscard]] std::uint32_t index() const { return index_; }
  [[nodiscard]] bool is_indexed() const { return index_ != 0; }
  [[nodiscard]] std::uint32_t version() const { return version_; }
  /// Whether the peer has yet to be told of a reset or a new address.
  [[nodiscard]] bool must_announce() const { return must_announce_; }

  [[nodiscard]] std::optional<Outcome> reason_to_drop(const Packet& packet, Address from) const {
    if (is_indexed() && wrapped_difference(packet.version, creation_version_) < 0)
      return Outcome::stale;
    if (from != route_.to) {
      if (!is_indexed() || !auto_switch_) return Outcome::corrupt;
      if (wrapped_difference(packet.version, version_) < 0) return Outcome::stale;
    }
    return std::nullopt;
  }
  /// Learns the peer's address and version from a packet that was not dropped.
  void follow(const Packet& packet, Address from) {
    route_.to = from;
    if (auto_switch_ && wrapped_difference(packet.version, version_) > 0) version_ = packet.version;
  }
  void on_announced() { must_announce_ = false; }

  void on_reset(std::uint32_t version) {
    if (wrapped_difference(version, version_) <= 0) version = version_ + 1;
    version_ = creation_version_ = version;
    must_announce_ = is_indexed();
  }
  void on_restored() {
    ++version_;
    must_announce_ = true;
  }

  void transfer(StateCodec& codec) {
    codec.fields(index_, version_, creation_version_, route_.to.host, route_.to.port);
  }
  /// The saved format has a byte here, which nothing reads.
  static void transfer_creation(StateCodec& codec) {
    bool unused = false;
    codec.field(unused);
  }

 private:
  Route route_;
  std::uint32_t index_;
  std::uint32_t version_ = 0;
  std::uint32_t creation_version_ = 0;
  bool auto_switch_;
  bool must_announce_ = false;
};

}  // namespace squall::mercury
