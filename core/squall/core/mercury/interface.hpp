// Mercury, BigWorld's reliable UDP layer. A bundle gathers messages and cuts them into packets; a
// channel numbers, acknowledges, orders and resends them; an `Interface` owns one address and all
// its channels. `MercuryTransport` runs one as a `Transport`.
#pragma once

#include <memory>

#include "squall/core/filter.hpp"
#include "squall/core/mercury/off_channel.hpp"
#include "squall/core/timer_queue.hpp"

namespace squall::mercury {

class Interface {
 public:
  /// The most channels that strangers can make an internal interface hold.
  static constexpr std::size_t max_channels = 16384;

  /// `defaults` sets the policy, MTU, checksum and quirks, and all options of channels made on
  /// demand.
  Interface(Address local, std::shared_ptr<const InterfaceTable> table,
            const ChannelOptions& defaults, std::unique_ptr<Filter> filter = nullptr);

  /// `index` is 0 for a plain channel. A channel that had the same key is dropped.
  ChannelKey open(Time now, Address peer, std::uint32_t index, ChannelOptions options);
  /// The channel takes no more messages, and lingers until its packets are acknowledged.
  void close(Time now, ChannelKey key);
  [[nodiscard]] const Channel* find(ChannelKey key) const;

  /// False if the message is refused: no such channel or id, a wrong size, or no room.
  bool send(Time now, ChannelKey key, const OutMessage& message, Outbox& out);
  /// Reliable only on an internal interface.
  bool send_off_channel(Time now, Address to, const OutMessage& message, Outbox& out);
  /// The inbox later gets the reply, or `request_failed` when the channel goes.
  std::optional<RequestId> request(Time now, ChannelKey key, OutMessage message, Outbox& out);
  std::optional<RequestId> request_off_channel(Time now, Address to, OutMessage message,
                                               Duration timeout, Outbox& out);
  /// Answers a request the way it came.
  bool reply(Time now, const Received& request, Bytes body, Outbox& out);
  /// Sends a regular channel's bundle without waiting for its interval.
  void flush(Time now, ChannelKey key, Outbox& out);

  void resend_criticals(Time now, ChannelKey key, Outbox& out);
  /// Both ends must reset to the same version; 0 means one more than the present one.
  void reset(Time now, ChannelKey key, std::uint32_t version, Outbox& out);
  /// Removes the channel and returns its state for another host's `restore`. Its requests fail.
  /// Within one process, a `carrier` given to both moves the packets to send, in place of a copy.
  Buffer offload(Time now, ChannelKey key, Outbox& out, SendWindow* carrier = nullptr);
  std::optional<ChannelKey> restore(Time now, Bytes state, ChannelOptions options,
                                    SendWindow* carrier = nullptr);

  void receive(Time now, Address from, Bytes datagram, Outbox& out);
  void tick(Time now, Outbox& out);
  [[nodiscard]] Time next_wake() const;

  Inbox& inbox() { return inbox_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  [[nodiscard]] Address address() const { return local_; }
  /// As `Transport`'s hints, in this order.
  void prefetch_state() const;
  void prefetch_first_channel() const;

 private:
  struct Slot {
    Channel channel;
    bool closing = false;
  };
  struct Request {
    Address peer;
    std::optional<ChannelKey> channel;
    Time deadline = never;
  };

  /// Lends `act` the channel, if there is one, and then sees to its timer and output.
  template <class Act>
  void with_channel(Time now, ChannelKey key, Outbox& out, Act act);
  template <class Act>
  void with_slot(Time now, std::uint32_t slot, Outbox& out, Act act);
  Context context(Time now, Outbox& out) { return {now, filter_ ? unfiltered_ : out, statistics_}; }
  void finish(Outbox& out);
  [[nodiscard]] ChannelOptions fitted(ChannelOptions options) const;
  ChannelKey adopt(Channel channel);
  void review(std::uint32_t slot);
  void remove(ChannelKey key);
  void fail_requests(ChannelKey key);
  void take_packet(Time now, Address from, const Packet& packet, Outbox& out);
  void match_replies(std::size_t first_item);

  Address local_;
  std::shared_ptr<const InterfaceTable> table_;
  std::unique_ptr<Filter> filter_;
  ChannelOptions defaults_;
  std::map<ChannelKey, std::uint32_t> slot_of_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<std::uint32_t> free_slots_;
  TimerQueue timers_;
  std::vector<std::uint32_t> due_;
  Inbox inbox_;
  Statistics statistics_;

  OffChannel off_channel_;
  std::map<RequestId, Request> requests_;
  std::set<std::pair<Time, RequestId>> request_deadlines_;
  RequestId next_request_ = 1;
  Outbox unfiltered_;
};

}  // namespace squall::mercury
