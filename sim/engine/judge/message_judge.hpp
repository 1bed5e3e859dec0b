#pragma once

#include "squall/sim/engine/judge/ledgers.hpp"
#include "squall/sim/engine/judge/outcomes.hpp"

namespace squall::sim {

/// Watches the messages: for `delivery`, `once`, `order` and `integrity`.
class MessageJudge {
 public:
  explicit MessageJudge(Record& record);

  /// The message, with bytes that it can be known by again. They are valid until the next call.
  Message compose(const Offer& offer);
  /// `not_ready` means that it waits.
  void offered(const Offer& offer, SendResult result);
  /// The drain is over before the game has offered this last part of a message.
  void left_unsent(std::uint32_t client, const Entry& rest) {
    outcomes_.created(client, rest);
    outcomes_.ended(client, rest, Ending::late);
  }
  /// Returns the game's messages that the bytes complete, valid until the next call. `sent` is when
  /// the latest datagram to arrive was.
  std::span<const Entry> delivered(std::uint32_t client, Direction direction, std::uint32_t channel,
                                   Bytes bytes, Time sent);
  void criticals_arrived(std::uint32_t client, Direction direction, std::uint32_t channel);

  /// One end no longer owes what it has accepted.
  void excuse(std::uint32_t client, Direction direction);
  /// Neither end owes anything on the channel, nor may it deliver it any more.
  void reset(std::uint32_t client, std::uint32_t channel);
  void refuse_waiting(std::uint32_t client);

  /// When the oldest message that is owed was created, or `never`.
  [[nodiscard]] Time oldest_owed(std::uint32_t client);
  [[nodiscard]] std::uint64_t outstanding_bytes();
  /// What it takes a transport to keep all that is owed.
  [[nodiscard]] std::uint64_t owed_bytes() const { return owed_bytes_; }
  [[nodiscard]] std::uint64_t peak_owed_bytes() const { return peak_owed_bytes_; }
  /// At the end of the run: judges what is still missing, and counts it.
  void close(std::uint32_t client, Direction direction);

  [[gnu::always_inline]] void prefetch(std::uint32_t client, Direction direction,
                                       std::size_t flow) const {
    ledgers_[client][direction].first().prefetch();
    record_.meter.prefetch_messages(client, flow);
  }
  /// After `prefetch`.
  [[gnu::always_inline]] void prefetch_entry(std::uint32_t client, Direction direction,
                                             bool is_new) const {
    ledgers_[client][direction].first().prefetch_entry(is_new);
  }

 private:
  [[nodiscard]] std::uint32_t channel_of(const Entry& entry) const;
  void accept(const Offer& offer);
  void refuse(std::uint32_t client, Direction direction, const Entry& entry);
  void take_verdict(std::uint32_t client, Direction direction, const Verdict& verdict);
  void report_fault(std::uint32_t client, Direction direction, const Verdict& verdict);
  [[nodiscard]] const char* hint_at_promise(const Entry& entry) const;
  void report_missing(std::uint32_t client, Direction direction);
  void abandon(std::uint32_t client, const std::vector<Entry>& excused);
  void write_off(std::uint32_t client, const Entry& entry);
  void write_off_given_up(std::uint32_t client, Ledger& ledger);
  void change_debt(std::uint32_t client, const Entry& entry, int by);
  [[nodiscard]] std::string name_message(std::uint32_t client, Direction direction,
                                         const Entry& entry) const;
  void tell(Happening::Kind kind, std::uint32_t client, Direction direction,
            const Entry& entry) const;

  Record& record_;
  PerClient<BothWays<Ledgers>> ledgers_;
  std::uint64_t owed_bytes_ = 0;
  std::uint64_t peak_owed_bytes_ = 0;
  Buffer scratch_;
  Outcomes outcomes_;
};

}  // namespace squall::sim
