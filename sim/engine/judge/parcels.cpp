#include "squall/sim/engine/judge/parcels.hpp"

namespace squall::sim {

bool Parcels::add(const Entry& part) {
  const bool begins = parcels_.empty() || parcels_.back().message.serial != part.serial;
  if (begins)
    parcels_.push_back({part, history_, history_ > 0 ? Ending::turned_away : Ending::delivered});
  parcels_.back().message.more_follows = part.more_follows;
  ++parcels_.back().unsettled;
  return begins;
}

void Parcels::settle(const Entry& part, Ending ending, const Tell& tell) {
  if (until_acked_) {
    settle_repeated(part, ending, tell);
    return;
  }
  for (std::uint32_t age = history_ + 1; age-- > 0;) settle_one(part.serial - age, ending, tell);
  while (!parcels_.empty() && parcels_.front().is_told) parcels_.pop_front();
}

/// A carrier holds all up to its `note` that had not arrived. The rest wait for a later one.
void Parcels::settle_repeated(const Entry& carrier, Ending ending, const Tell& tell) {
  const bool has_come = ending <= Ending::late;
  for (; has_come && !parcels_.empty() && parcels_.front().message.serial <= carrier.note;
       parcels_.pop_front())
    tell(parcels_.front().message, ending);
  if (parcels_.empty() || carrier.serial < parcels_.front().message.serial) return;
  parcels_[carrier.serial - parcels_.front().message.serial].ending =
      has_come ? Ending::lost : ending;
}

void Parcels::settle_one(std::uint32_t serial, Ending ending, const Tell& tell) {
  if (parcels_.empty()) return;
  const std::uint32_t index = serial - parcels_.front().message.serial;
  if (index >= parcels_.size() || parcels_[index].is_told) return;
  Parcel& parcel = parcels_[index];
  parcel.ending = history_ > 0 ? std::min(parcel.ending, ending) : std::max(parcel.ending, ending);
  --parcel.unsettled;
  parcel.is_told = (parcel.unsettled == 0 && !parcel.message.more_follows) ||
                   (history_ > 0 && ending <= Ending::late);
  if (parcel.is_told) tell(parcel.message, parcel.ending);
}

void Parcels::close(const Tell& tell) {
  for (; !parcels_.empty(); parcels_.pop_front()) {
    if (!parcels_.front().is_told) tell(parcels_.front().message, parcels_.front().ending);
  }
}

}  // namespace squall::sim
