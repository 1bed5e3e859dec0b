#pragma once

#include "squall/sim/engine/judge/meter.hpp"
#include "squall/sim/engine/programs/message_marks.hpp"

namespace squall::sim {

/// Counts what can be seen of programs from outside: their datagrams, and the messages that they
/// mark.
class ProgramMeter {
 public:
  ProgramMeter(const RunSpec& spec, const ProgramPlan& plan);

  /// For what others count.
  Meter& wire() { return wire_; }
  reports::Tally& tally() { return wire_.tally(); }
  /// The server is the host after the last client.
  reports::ProgramTally& of_host(std::uint32_t host);
  void warn(std::uint32_t host, Oddity oddity, const std::string& deed);

  void settled(const Datagram& datagram);
  void arrived(const Arrival& arrival, Time now);
  void printed(std::uint32_t host, Time now, std::string_view line);
  void ended(std::uint32_t host, Time now);
  reports::Tally finish();

 private:
  struct Client {
    BothWays<Time> last_arrival{never, never};
    Time ended = never;
  };
  reports::ProgramWay& way(std::uint32_t client, Direction direction);
  reports::ProgramRuns& runs();
  void count_gap(std::uint32_t client, Direction direction, Time until);
  void add_messages(reports::Tally& tally,
                    const std::vector<MessageMarks::Message>& messages) const;

  RunSpec spec_;
  Duration freeze_after_;
  Meter wire_;
  MessageMarks marks_;
  std::vector<Client> clients_;
  Time server_ended_ = never;
};

}  // namespace squall::sim
