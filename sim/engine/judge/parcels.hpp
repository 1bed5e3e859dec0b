#pragma once

#include <functional>

#include "squall/core/ring.hpp"
#include "squall/sim/engine/game/offer.hpp"
#include "squall/sim/scenario/flow.hpp"

namespace squall::sim {

/// What became of a message, from best to worst.
enum class Ending : std::uint8_t {
  delivered,
  late,
  abandoned,
  lost_on_request,  ///< The scenario ended its connection.
  lost,
  refused,
  turned_away,  ///< Refused by an open connection.
};

/// One client's messages of a packed flow. Each fares as the worst of its pieces, or as the best of
/// its carriers.
class Parcels {
 public:
  using Tell = std::function<void(const Entry& message, Ending)>;

  explicit Parcels(const Flow& flow)
      : history_(flow.history), until_acked_(flow.repeats_until_acked()) {}

  /// Takes each piece or carrier, in order. Returns whether it begins a message.
  bool add(const Entry& part);
  /// Tells of the messages that this decides.
  void settle(const Entry& part, Ending ending, const Tell& tell);
  /// Tells of the last messages, whose later carriers were never made.
  void close(const Tell& tell);

 private:
  struct Parcel {
    Entry message;
    std::uint32_t unsettled = 0;
    Ending ending = Ending::delivered;
    bool is_told = false;
  };
  void settle_repeated(const Entry& carrier, Ending ending, const Tell& tell);
  void settle_one(std::uint32_t serial, Ending ending, const Tell& tell);

  std::uint32_t history_;
  bool until_acked_;
  Ring<Parcel> parcels_;  ///< By serial, from the oldest that is undecided.
};

}  // namespace squall::sim
