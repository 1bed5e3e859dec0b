#pragma once

#include "squall/sim/engine/judge/parcels.hpp"
#include "squall/sim/engine/judge/record.hpp"

namespace squall::sim {

/// Takes what becomes of all that a transport is given, and tells the meter what that means for the
/// game's messages.
class Outcomes {
 public:
  explicit Outcomes(Record& record);

  void created(std::uint32_t client, const Entry& entry) {
    if (!entry.is_packed || parcels(client, entry.flow).add(entry))
      record_.meter.created(client, entry);
  }
  void ended(std::uint32_t client, const Entry& entry, Ending ending);
  /// For one that had been excused. A packed message stays as it was counted.
  void delivered_after_all(std::uint32_t client, const Entry& entry);
  /// Once all that the client's transports were given has ended.
  void close(std::uint32_t client, Direction direction);

  /// The game's messages that have arrived. The caller clears this.
  std::vector<Entry>& arrived() { return arrived_; }

 private:
  Parcels& parcels(std::uint32_t client, std::size_t flow) {
    return parcels_[(client - record_.spec.clients.begin) * record_.spec.scenario.flows.size() +
                    flow];
  }
  void unpack(std::uint32_t client, const Entry& entry, Ending ending);
  void count(std::uint32_t client, const Entry& message, Ending ending);
  Parcels::Tell counter(std::uint32_t client);

  Record& record_;
  std::vector<Parcels> parcels_;  ///< By client, then by flow. None if no flow is packed.
  std::vector<Entry> arrived_;
};

}  // namespace squall::sim
