#pragma once

#include "squall/core/mercury/interface.hpp"
#include "squall/properties/mercury_replay/recording.hpp"

namespace squall::mercury::replay {

/// Plays one scene of a recording between our own ends, and compares what they send. A datagram is
/// named by its place in the scene, from 0, and comes from the host that its record names.
class Stage {
 public:
  /// `index` is as in `Interface::open`.
  Stage(const Record& records, Quirks quirks, Seq first, std::uint32_t index);

  /// Bundles the messages that the datagram lists. Each letter gives one of them a class:
  /// `u`nreliable, `p`assenger or `c`ritical. The rest are reliable.
  Stage& say(std::size_t datagram, std::string_view classes = "");
  /// Bundles what a datagram's `piggyback`th embedded packet holds.
  Stage& say_embedded(std::size_t datagram, std::size_t piggyback);
  /// Bundles the one message of two fragments that the original could not read.
  Stage& say_unread(std::size_t datagram, Reliability reliability);
  void say_off_channel(std::size_t datagram, Reliability reliability);
  /// Its host sends, which must give these datagrams. They arrive unless they were lost.
  void send(std::size_t first, std::size_t count = 1);
  /// Sends a reliable message in a datagram that the recording leaves out.
  void send_unrecorded(char host, bool is_lost);
  void flush_unrecorded(char host, bool is_lost);
  /// From host b to host c.
  void offload();

  /// The numbers of the records that were sent byte for byte.
  [[nodiscard]] const std::vector<int>& matches() const { return matches_; }

 private:
  struct Host {
    Interface interface;
    ChannelKey key{};
    Outbox out{};
  };
  Host& sender_of(std::size_t datagram);
  Host& host(char name) { return hosts_.at(static_cast<std::size_t>(name - 'a')); }
  static void bundle(Host& by, const Record& messages, std::string_view classes);
  void carry(const Outbox& out, const Outbox::Datagram& datagram);

  const Record& records_;
  ChannelOptions options_;
  std::vector<Host> hosts_;
  std::vector<int> matches_;
};

/// Plays a scene that is known by its name. Returns `Stage::matches`; none, for any other scene.
std::vector<int> play(const Record& records, Quirks quirks);

}  // namespace squall::mercury::replay
