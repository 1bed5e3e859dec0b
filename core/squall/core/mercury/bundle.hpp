#pragma once

#include "squall/core/mercury/message.hpp"
#include "squall/core/mercury/packet.hpp"
#include "squall/core/ring.hpp"

namespace squall::mercury {

/// What a packet carries, apart from the footers that are added each time it goes on the wire.
struct Cargo {
  /// Where a message that a piggyback may leave out lies in the body.
  struct Extent {
    std::uint16_t begin;
    std::uint16_t end;
    bool passenger;
  };

  Buffer body;
  Buffer piggybacks;
  std::vector<Extent> strippable;
  FragmentRange fragment;
  std::uint16_t flags = 0;
  std::uint16_t first_request = 0;
  bool has_reliable_request = false;

  [[nodiscard]] std::size_t size() const { return body.size() + piggybacks.size(); }
  /// A view of this cargo as a packet, with `more_flags` added to its own.
  [[nodiscard]] Packet packet(Seq number, std::uint16_t more_flags) const;
  /// Replaces `messages` with the reliable ones alone.
  void copy_reliable(Buffer& messages) const;
  void clear();
};

/// Gathers messages and cuts them into packets.
class Bundle {
 public:
  /// `capacity` is the room for messages and piggybacks in one packet.
  explicit Bundle(std::size_t capacity) : capacity_(capacity) {}

  /// How many packets the bundle would have with this message added; nothing if it cannot be.
  [[nodiscard]] std::optional<std::size_t> packets_with(const OutMessage& message,
                                                        LengthForm form) const;
  void add(const OutMessage& message, LengthForm form);
  /// Embeds a lost packet in the last one. False if there is no room.
  bool add_piggyback(Seq number, Bytes messages, Bytes nested);
  /// Makes the bundle reliable, and at least one packet long.
  void force_reliable();
  /// Settles what depends on the whole bundle. Call `clear` once its packets have been taken.
  void seal(Seq first);
  void clear();

  [[nodiscard]] bool empty() const { return packets_.empty(); }
  [[nodiscard]] std::size_t size() const { return packets_.size(); }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool is_reliable() const { return reliable_; }
  [[nodiscard]] bool is_critical() const { return critical_; }
  [[nodiscard]] bool ends_with_a_critical() const { return ends_critical_; }
  [[nodiscard]] bool has_reliable_message() const { return has_reliable_message_; }
  Cargo& operator[](std::size_t index) { return packets_[index]; }

 private:
  void start_packet();
  void write_header(const OutMessage& message, LengthForm form, std::size_t length);
  void write_body(Bytes bytes);
  [[nodiscard]] std::size_t room() const {
    return empty() ? 0 : capacity_ - packets_.back().size();
  }

  Ring<Cargo> packets_;
  std::size_t capacity_;
  std::size_t request_link_ = 0;  ///< In the last packet's body: the latest request's "next" field.
  bool reliable_ = false;
  bool driven_ = false;
  bool critical_ = false;
  bool ends_critical_ = false;
  bool has_reliable_message_ = false;
};

}  // namespace squall::mercury
