#pragma once

#include <array>
#include <optional>

#include "squall/core/byte_queue.hpp"
#include "squall/core/transport.hpp"

namespace squall::mercury {

using MessageId = std::uint8_t;
using RequestId = std::uint32_t;
inline constexpr MessageId reply_message = 0xFF;

/// How a message's length is known.
struct LengthForm {
  static constexpr LengthForm fixed(std::uint32_t size) { return {0, size}; }
  /// A length field of 1 to 4 bytes.
  static constexpr LengthForm variable(std::uint8_t width) { return {width, 0}; }

  /// The field's value when the true length does not fit in it.
  [[nodiscard]] std::uint32_t escape() const { return ~0U >> (32U - 8U * width); }

  std::uint8_t width = 0;
  std::uint32_t fixed_size = 0;
};

/// The messages that both ends know.
class InterfaceTable {
 public:
  InterfaceTable() { forms_[reply_message] = LengthForm::variable(4); }
  InterfaceTable& add(MessageId id, LengthForm form) {
    assert(id != reply_message && form.width <= 4);
    forms_[id] = form;
    return *this;
  }
  [[nodiscard]] const std::optional<LengthForm>& operator[](MessageId id) const {
    return forms_[id];
  }

 private:
  std::array<std::optional<LengthForm>, 256> forms_{};
};

struct OutMessage {
  MessageId id = 0;
  Bytes body{};
  Reliability reliability = Reliability::reliable;
  /// With `reply_message`, the request that this answers. With another id, makes it a request.
  std::optional<RequestId> request{};
};

/// An indexed channel is known by its index alone, and any other by its peer's address.
struct ChannelKey {
  static constexpr ChannelKey plain(Address peer) { return {0, peer}; }
  static constexpr ChannelKey indexed(std::uint32_t index) { return {index, {}}; }
  auto operator<=>(const ChannelKey&) const = default;

  std::uint32_t index = 0;
  Address address{};
};

struct Received {
  enum class Kind : std::uint8_t {
    message,
    request,
    reply,
    request_failed,
    channel_created,
    channel_timed_out,
    send_failed,  ///< An off-channel packet was never acknowledged.
  };
  Kind kind = Kind::message;
  MessageId id = 0;
  Address from{};
  std::optional<ChannelKey> channel{};
  RequestId request = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// What an interface has for the application, in order. The application clears it.
struct Inbox {
  std::vector<Received> items;
  ByteQueue bodies;

  [[nodiscard]] Bytes body(const Received& item) const {
    return bodies.view(item.offset, item.size);
  }
  void clear() {
    items.clear();
    bodies.clear();
  }
};

}  // namespace squall::mercury
