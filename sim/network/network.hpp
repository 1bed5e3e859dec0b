// The network carries datagrams along paths, and knows nothing of what is in them. A path is a
// chain of `Stage`s: those that clients share, and then those of one client's `Link`. When a
// datagram has left the chain its fate is *settled*, and each of its copies *lands* at its time.
// The simulator and the real-time proxy both run on this.
#pragma once

#include "squall/sim/base/scheduler/scheduler.hpp"
#include "squall/sim/network/egress.hpp"
#include "squall/sim/network/egress_gate.hpp"
#include "squall/sim/network/link.hpp"

namespace squall::sim {

class Network {
 public:
  struct Options {
    std::uint64_t seed = 0;
    std::size_t headers = ip_header_size + udp_header_size;
    std::uint64_t max_bytes = UINT64_MAX;  ///< With more in flight, datagrams are dropped.
    std::optional<EgressOptions> egress{};
    Time egress_record_ends{};
    EgressGate* gate = nullptr;  ///< Takes the place of the egress, and must outlive the network.
  };

  /// The events of `landings` are for `land`, and those of `wakings` for `wake`.
  Network(Scheduler::Port landings, Scheduler::Port wakings, const Options& options);

  /// Puts a stage, which must outlive it, before the link of each client that connects from now on.
  void share(Direction direction, Stage& stage) { shared_[direction].push_back(&stage); }
  [[nodiscard]] bool couples_clients() const {
    return !shared_[up].empty() || shared_[down].size() > (options_.gate == nullptr ? 0U : 1U);
  }
  [[nodiscard]] std::unique_ptr<Line> connect(const BothWays<Path>& paths,
                                              std::uint32_t client) const;
  /// From now on, datagrams go round the stages and take the least delay.
  void turn_perfect() { is_perfect_ = true; }

  void send(Line& line, const Label& label, Bytes bytes);
  /// A competitor's datagram lands like any other, but its fate is told to nobody.
  void send_competing(Line& line, const Label& label, std::uint32_t competitor, Bytes bytes,
                      std::size_t headers);
  void wake(std::uint32_t event);
  /// Hands over each datagram whose fate has been settled since the last call.
  void take_settled(auto visit) {
    for (const Datagram* datagram : settled_) {
      visit(*datagram);
      if (datagram->pieces == 0) release(*datagram);
    }
    settled_.clear();
  }
  [[nodiscard]] const Datagram& about_to_land(std::uint32_t landing) const {
    return *slots_[landing / 2];
  }
  /// Its bytes are valid until the next `send` or `land`.
  Arrival land(std::uint32_t landing);

  /// Of the room for a datagram that is sent after so many others, and for one half as far off.
  [[gnu::always_inline]] void prefetch_room(std::size_t steps) const {
    if (steps >= free_slots_.size()) return;
    prefetch_object(*slots_[free_slots_.rbegin()[static_cast<std::ptrdiff_t>(steps)]]);
    const Buffer& bytes =
        slots_[free_slots_.rbegin()[static_cast<std::ptrdiff_t>(steps / 2)]]->bytes;
    if (!bytes.empty()) prefetch_lines<3>(bytes.data());
  }

  // For stages.
  [[nodiscard]] Time now() const { return landings_.now(); }
  void pass(Packet& packet) {
    Stage* const stage = *packet.next++;
    stage == nullptr ? finish(packet) : stage->take(packet, *this);
  }
  void drop(const Packet& packet, Drop why);
  void wake_at(Time time, Stage& stage);

  /// Null if there is none.
  Egress* egress() { return egress_.get(); }
  /// As `Egress::note_resent`.
  void note_resent(std::size_t bytes) {
    if (egress_) egress_->note_resent(bytes);
    if (options_.gate != nullptr) options_.gate->resent += bytes;
  }
  /// The game's datagrams.
  [[nodiscard]] std::size_t in_flight() const;
  /// When the last copy lands, of those settled so far.
  [[nodiscard]] Time last_landing() const { return last_landing_; }
  [[nodiscard]] std::uint64_t peak_bytes() const { return peak_bytes_; }

 private:
  Packet launch(const Label& label, Bytes bytes, std::size_t headers, Stage* const* stages);
  void finish(const Packet& packet);
  void settle(const Datagram& datagram);
  Bytes damaged(const Datagram& datagram, const Copy& copy);
  void release(const Datagram& datagram);

  Scheduler::Port landings_;
  Scheduler::Port wakings_;
  Options options_;
  bool is_perfect_ = false;
  std::uint64_t bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
  Time last_landing_{};
  std::vector<std::unique_ptr<Datagram>> slots_;
  std::vector<std::uint32_t> free_slots_;
  std::vector<const Datagram*> settled_;
  Buffer damaged_;
  std::unique_ptr<Egress> egress_;
  BothWays<std::vector<Stage*>> shared_;
  std::vector<Stage*> sleepers_;  ///< By event; null where that is free.
  std::vector<std::uint32_t> free_sleepers_;
};

}  // namespace squall::sim
