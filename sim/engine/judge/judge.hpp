// The judge is told what happens in a run, holds the transport to its promises, and has the `Meter`
// count. It only watches: nothing here can change a run. `wire` takes the datagrams and `messages`
// the messages; the judge itself takes the sessions, and says when the run is decided.
#pragma once

#include "squall/sim/engine/judge/message_judge.hpp"
#include "squall/sim/engine/judge/wire_judge.hpp"

namespace squall::sim {

class Judge {
 public:
  Judge(const RunSpec& spec, const Scheduler& clock, Observer observer = {},
        bool sees_the_link = true)
      : record_(spec, clock, std::move(observer), sees_the_link) {}
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;

  WireJudge& wire() { return wire_; }
  MessageJudge& messages() { return messages_; }
  [[nodiscard]] const MessageJudge& messages() const { return messages_; }
  Meter& meter() { return record_.meter; }
  [[gnu::always_inline]] void prefetch_standing(std::uint32_t client) const {
    prefetch_lines<2>(&record_.standings[client]);
  }

  /// `lateness` is the most that any timer has been late so far.
  void noticed(std::uint32_t client, Direction sends, const Notice& notice, Duration lateness);
  void commanded(const Event& event, const Command& command);
  /// What ends an open session whose transport has not followed its client to a new address.
  std::optional<Notice> ending_if_stranded(std::uint32_t client);

  [[nodiscard]] bool is_measuring() const { return !record_.settling; }
  /// The link turns perfect. What was sent before has landed by `last_landing`.
  void stop_measuring(Time last_landing, std::size_t in_flight = 0);
  /// After that: whether the run should go on to what is next `due`.
  [[nodiscard]] bool awaits(Time due) const;
  /// Likewise: how far apart ticks may be. As `Settling::doze`.
  Duration doze(Time due) {
    return record_.settling && record_.meter.backlog() == 0 ? record_.settling->doze(due) : 0ns;
  }
  /// As `Settling::recovery`.
  [[nodiscard]] Duration recovery() const {
    return record_.settling ? record_.settling->recovery() : 0ns;
  }
  /// The last verdicts, and the counts.
  reports::Tally conclude();

 private:
  void end_session(std::uint32_t client, Direction sends, Notice::Kind ending, Duration lateness);
  void check_progress(std::uint32_t client, Direction direction);
  void check_quiescence();

  Record record_;
  WireJudge wire_{record_};
  MessageJudge messages_{record_};
};

}  // namespace squall::sim
