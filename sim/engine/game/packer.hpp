#pragma once

#include "squall/core/ring.hpp"
#include "squall/sim/engine/game/offer.hpp"
#include "squall/sim/scenario/flow.hpp"

namespace squall::sim {

/// Turns one client's messages of a flow with `history` or `split` into what the transport is
/// given.
class Packer {
 public:
  explicit Packer(const Flow& flow) : history_(flow.history), split_(flow.split) {}
  explicit Packer(std::uint32_t split) : history_(0), split_(split) {}

  /// Calls `emit` with each carrier or piece.
  void pack(Entry message, auto emit) {
    message.is_packed = true;
    message.serial = next_serial_++;
    std::uint32_t rest = split_ > 0 ? message.size : with_history(message.size);
    while (rest > 0) {
      message.size = split_ > 0 ? std::min(rest, split_) : rest;
      rest -= message.size;
      message.more_follows = rest > 0;
      emit(message);
    }
  }

 private:
  std::uint32_t with_history(std::uint32_t size) {
    if (recent_.size() > history_) {
      recent_bytes_ -= recent_.front();
      recent_.pop_front();
    }
    recent_.push_back(size);
    return recent_bytes_ += size;
  }

  std::uint32_t history_;
  std::uint32_t split_;
  std::uint32_t next_serial_ = 0;
  std::uint32_t recent_bytes_ = 0;
  Ring<std::uint32_t> recent_;
};

}  // namespace squall::sim
