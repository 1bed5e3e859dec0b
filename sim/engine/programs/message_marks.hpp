#pragma once

#include <functional>
#include <map>
#include <string>

#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// Pairs the lines `squall: sent FLOW ID` and `squall: got FLOW ID` into messages. A line does not
/// say whom it is for or from, and each client may count its own IDs, so the wire settles that:
/// a message cannot have come before a datagram that left after it.
class MessageMarks {
 public:
  static constexpr std::size_t most_flows = 64;
  struct Message {
    std::uint8_t flow = 0;
    std::uint32_t client = 0;
    Time sent{};
    Time got = never;
    std::uint32_t copies = 0;  ///< Beyond the first.
  };

  /// The server is the host after the last client.
  explicit MessageMarks(std::uint32_t clients) : clients_(clients), ended_(clients + 1, never) {}

  /// Gives what is wrong with a line that is meant as a mark, if anything.
  std::string read(std::uint32_t host, Time now, std::string_view line);
  void arrived(std::uint32_t client, Direction direction, Time sent, Time now);
  void dropped_on_way_down(std::uint32_t client, Time sent) {
    clients_[client].drops.push_back(sent);
  }
  void ended(std::uint32_t host, Time now) { ended_[host] = now; }

  /// In order of name.
  [[nodiscard]] std::vector<std::string> flows() const;
  /// Without those that nobody was there to get. `unsent` is told of each flow in which something
  /// was got that was never sent.
  [[nodiscard]] std::vector<Message> messages(
      const std::function<void(const std::string&)>& unsent) const;

 private:
  struct Mark {
    Time time;
    std::uint32_t host;
    bool is_sent;
  };
  using MarkedFlow = std::map<std::string, std::vector<Mark>, std::less<>>;
  struct Landing {
    Time arrived = Time::min();
    Time newest_sent = Time::min();
  };
  struct Client {
    BothWays<std::vector<Landing>> landings;
    std::vector<Time> drops;
  };
  class Pairing;

  std::vector<Client> clients_;
  std::vector<Time> ended_;
  std::map<std::string, MarkedFlow, std::less<>> flows_;
};

}  // namespace squall::sim
