#pragma once

#include <algorithm>

#include "squall/sim/transports/quic/packet.hpp"

namespace squall::sim::quic {

/// Follows what one connection sends, since ngtcp2 does not say what it has put in a packet.
class SentData {
 public:
  /// True if the datagram repeats data.
  bool note(Bytes datagram) {
    bool repeats = false;
    unprobed_ += datagram.size();
    for (ByteReader packets(datagram); const auto packet = take_packet(packets);) {
      for (ByteReader frames(packet->frames);
           const auto frame = take_frame(frames, packet->kind);) {
        if (frame->track) repeats = note(*frame->track, *frame) || repeats;
      }
    }
    return repeats;
  }
  /// Of the bytes in flight, the most that were sent after the last data on a stream. ngtcp2 would
  /// run no probe timer for those alone.
  std::uint64_t unprobed(std::uint64_t in_flight) {
    return unprobed_ = std::min(unprobed_, in_flight);
  }

 private:
  bool note(std::uint32_t track, const Frame& frame) {
    if (track >= ends_.size()) ends_.resize(track + 1);
    if (track >= Frame::first_stream_track) unprobed_ = 0;
    const bool repeats = frame.offset < ends_[track];
    ends_[track] = std::max(ends_[track], frame.offset + frame.length);
    return repeats;
  }

  std::vector<std::uint64_t> ends_;  ///< By track.
  std::uint64_t unprobed_ = 0;
};

}  // namespace squall::sim::quic
