#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "squall/core/transport.hpp"
#include "squall/sim/network/conditions.hpp"
#include "squall/sim/transports/numbered_data.hpp"
#include "squall/sim/transports/range_set.hpp"

namespace squall::sim {

class WireMonitor;

/// Finds the inner datagram within one that a filter sent. There is none in, say, a parity
/// datagram.
using Unwrap = std::function<std::optional<Bytes>(Bytes datagram)>;

/// How to read a protocol's datagrams.
struct WireFormat {
  /// The protocol's own datagram within one from the wire. `read` and `describe` take that.
  [[nodiscard]] std::optional<Bytes> inner(Bytes datagram) const {
    for (const Unwrap& unwrap : unwraps) {
      const std::optional<Bytes> within = unwrap(datagram);
      if (!within) return std::nullopt;
      datagram = *within;
    }
    return datagram;
  }

  /// Tells the monitor of the data and the acknowledgements in a datagram. Null if unknown.
  void (*read)(Bytes datagram, WireMonitor& monitor) = nullptr;
  /// The headers as a JSON list, one object for each segment or packet. Null if unknown.
  std::string (*describe)(Bytes datagram) = nullptr;
  unsigned number_bits = 32;
  std::uint32_t first_number = 0;
  std::vector<Unwrap> unwraps{};  ///< One for each filter, outermost first.
  /// Puts a transport behind the filters. Set only if they recover lost datagrams.
  std::function<std::unique_ptr<Transport>(std::unique_ptr<Transport>, const Placement&)>
      behind_filters{};
};

/// What one datagram showed.
struct Sighting {
  std::uint32_t first_transmissions = 0;
  std::uint32_t retransmits = 0;
  std::uint32_t spurious = 0;
  std::uint32_t span = 0;  ///< From the oldest unacknowledged number to the newest sent, inclusive.
  std::size_t resent_bytes = 0;
  bool beyond_peer_window = false;
  bool resends_marked = false;  ///< Repeats data from before `mark`.
};

/// Follows the numbered data of one connection, both ways.
class WireMonitor {
 public:
  explicit WireMonitor(const WireFormat& format) : format_(&format), first_(format.first_number) {}

  /// An acknowledgement counts from when it is sent, if it will get through. `place` is the
  /// datagram's in its direction. Its data is added to `listed`, if there is one.
  const Sighting& observe(Direction direction, std::uint64_t place, Bytes datagram,
                          bool gets_through, std::vector<NumberedData>* listed = nullptr) {
    sighting_ = {};
    listed_ = listed;
    place_ = place;
    is_stale_ = false;
    direction_ = direction;
    gets_through_ = gets_through;
    selected_ = &first_;
    if (const auto inner = format_->inner(datagram)) format_->read(*inner, *this);
    return sighting_;
  }
  /// After `observe`: the filters make one of the protocol's own datagrams out of that one. Its
  /// data and acknowledgements arrive, but are not sent again.
  void observe_recovered(Bytes inner);
  /// Numbering starts afresh, after so many datagrams each way. Some may be yet to be observed.
  void reset(std::uint32_t channel, const BothWays<std::uint64_t>& sent);
  void mark();

  // For a format's `read`.
  void select(std::uint32_t channel);
  /// After `select`, where each of a client's connections numbers afresh: names this datagram's.
  void belongs_to(std::uint32_t connection);
  /// `count` numbers, in `bytes` of the datagram.
  void data(std::uint32_t number, std::uint32_t count, std::size_t bytes,
            bool bound_by_window = true) {
    if (is_stale_) return;
    Track& track = selected_->tracks[direction_];
    const std::int64_t begin = unwrap(number, track);
    if (is_recovered_) [[unlikely]] {
      track.arrived.add(begin, begin + count);
      return;
    }
    if (listed_ != nullptr) [[unlikely]]
      list(begin, count);
    if (begin < track.sent_end) {
      note_resend(track, begin, count, bytes);
    } else {
      ++sighting_.first_transmissions;
      const std::int64_t span = begin + count - track.released.floor();
      if (bound_by_window)
        sighting_.span = static_cast<std::uint32_t>(std::max<std::int64_t>(span, sighting_.span));
      sighting_.beyond_peer_window =
          sighting_.beyond_peer_window || (track.peer_window > 0 && span > track.peer_window);
    }
    track.sent_end = std::max(track.sent_end, begin + count);
    if (gets_through_) track.arrived.add(begin, begin + count);
  }
  /// The sender no longer waits for this number, as another packet has taken over its data.
  void hand_over(std::uint32_t number) { release(selected_->tracks[direction_], number); }
  void ack(std::uint32_t number) {
    if (gets_through_) release(selected_->tracks[opposite(direction_)], number);
  }
  void ack_below(std::uint32_t number) {
    Track& track = selected_->tracks[opposite(direction_)];
    if (gets_through_ && !is_stale_)
      track.released.add(track.released.floor(), unwrap(number, track));
  }
  /// The other end may never have more out than the largest window it was offered.
  void offer_window(std::uint32_t window) {
    Track& track = selected_->tracks[opposite(direction_)];
    track.peer_window = std::max<std::int64_t>(track.peer_window, window);
  }

 private:
  struct Track {
    explicit Track(std::int64_t first)
        : sent_end(first), marked_end(first), arrived(first), released(first) {}
    std::int64_t sent_end;
    std::int64_t marked_end;
    std::int64_t peer_window = 0;
    std::uint32_t connection = 0;
    RangeSet arrived;
    RangeSet released;
  };
  struct Channel {
    explicit Channel(std::int64_t first) : tracks{Track(first), Track(first)} {}
    BothWays<Track> tracks;
    BothWays<std::uint64_t> sent_before_reset{};
  };

  [[nodiscard]] std::int64_t unwrap(std::uint32_t number, const Track& track) const {
    const unsigned spare = 32 - format_->number_bits;
    return track.sent_end + (static_cast<std::int32_t>(
                                 (number - static_cast<std::uint32_t>(track.sent_end)) << spare) >>
                             spare);
  }
  void release(Track& track, std::uint32_t number) const {
    if (is_stale_) return;
    const std::int64_t position = unwrap(number, track);
    track.released.add(position, position + 1);
  }
  void note_resend(const Track& track, std::int64_t begin, std::uint32_t count, std::size_t bytes);
  void list(std::int64_t begin, std::uint32_t count);

  const WireFormat* format_;
  std::vector<NumberedData>* listed_ = nullptr;
  Channel* selected_ = nullptr;
  Direction direction_ = up;
  bool gets_through_ = false;
  bool is_recovered_ = false;
  bool is_stale_ = false;  ///< The datagram was sent before the selected channel was reset.
  std::uint64_t place_ = 0;
  Sighting sighting_;
  Channel first_;
  std::vector<Channel> others_;
};

}  // namespace squall::sim
