#include "squall/reports/result/finding_titles.hpp"

#include <algorithm>
#include <array>

namespace squall::reports {
namespace {

using Meaning = std::pair<std::string_view, std::string_view>;

/// Those that explain most come first. They are not in a result, so an old one gets them too.
constexpr auto finding_titles = std::to_array<Meaning>({
    {"tcp-refused", "a program tried to use TCP"},
    {"no-listener", "a program sent to a port where nobody listens"},
    {"deadlock", "a program's threads all wait for each other"},
    {"key-overridden", "a setting of the link reaches no player"},
    {"reads-too-few", "the game reads fewer packets than arrive"},
    {"address-not-followed", "players are cut off when their address changes"},
    {"mtu-black-hole", "large packets vanish on the way"},
    {"no-checksum", "damaged packets go unnoticed"},
    {"messages-refused", "some messages are too large to send"},
    {"datagram-deadlock", "lost packets stop the sender for good"},
    {"bigworld-blocked", "a bug in BigWorld stops the connection"},
    {"protocol-errors", "the library closes the connection with an error"},
    {"burst-counts-datagrams", "a burst of loss lasts very long"},
    {"policer-drops", "the provider drops what exceeds its limit"},
    {"long-outages", "the network goes down for seconds at a time"},
    {"long-stall", "a computer stops for a second or more"},
    {"bufferbloat", "messages queue behind a download in the player's router"},
    {"datagrams-starve-streams",
     "unreliable messages go first, and leave no room for reliable ones"},
    {"retransmission-storm", "resends fill the link, and cause more resends"},
    {"behind-download", "small messages wait behind a large one"},
    {"bottleneck-queue", "the game sends more at once than the link can carry"},
    {"socket-overflow", "packets come faster than they are read"},
    {"input-delay-short", "the input delay is shorter than the round trip"},
    {"snapshots-stay-full", "lost snapshots make the next ones larger"},
    {"throttle-discards", "ENet's throttle throws messages away"},
    {"bandwidth-limited", "ENet's bandwidth limit throws messages away"},
    {"fragments-lost", "one lost fragment loses a whole message"},
    {"sessions-timing-out", "players are disconnected"},
    {"handshake-timeouts", "players cannot connect in time"},
    {"no-delivery", "nothing of a flow arrives"},
    {"lost-acks", "receipts are lost, so what has arrived is sent again"},
    {"send-queue-growing", "messages are made faster than they can be sent"},
    {"slow-recovery", "lost packets are resent late, and later messages wait for them"},
    {"window-limited", "the transport sends only a little before it waits for a receipt"},
    {"unreliable-as-reliable", "new state waits for old state to be resent"},
    {"held-behind-reliable", "new state waits for a lost reliable message"},
    {"sequencing-discards", "messages that arrive out of order are thrown away"},
    {"datagrams-displaced", "newer messages push older ones out of the queue"},
    {"reliable-unpromised", "messages that must arrive are never resent"},
    {"bigworld-tail", "BigWorld never resends the last packets"},
    {"bigworld-traps", "a known bug in BigWorld was met"},
    {"tick-wait", "messages wait for the next frame"},
    {"channel-ignored", "this transport has no channels"},
    {"spares-fill-queue", "copies or parity overload the link"},
    {"spurious-retransmits", "packets that were not lost are sent again"},
    {"spares-recover-little", "copies or parity save few packets"},
    {"fec-groups-short", "parity costs more than it was set to"},
    {"overflow-warning", "unsent packets are piling up"},
    {"dead-link", "KCP takes the link for dead"},
    {"delivered-again", "some messages arrive twice"},
    {"large-messages", "some messages are larger than a packet"},
    {"filter-needs-tunnel", "a game cannot put a filter under TCP"},
    {"event-ignored", "something is set to happen after the run"},
    {"address-refused", "a program tried to reach the outside"},
    {"call-refused", "a program made a call that is not simulated"},
    {"files-shared", "runs share a program's directory"},
    {"figure-not-read", "a printed figure is not a number"},
    {"mark-not-read", "a printed mark fits no message"},
    {"receive-window-raised", "KCP raises the receive window"},
    {"interval-clamped", "KCP does not take that interval"},
    {"interval-below-tick", "KCP is serviced less often than it asks"},
    {"heartbeat-too-slow", "heartbeats are too rare for the timeout"},
    {"fec-not-kcp-gos", "this FEC differs from kcp-go's"},
    {"server-mtu-ignored", "the server's own MTU is not used"},
});

constexpr auto property_meanings = std::to_array<Meaning>({
    {"delivery", "a promised message never arrives"},
    {"once", "a message arrives twice"},
    {"order", "messages arrive out of order"},
    {"integrity", "a damaged message gets through"},
    {"mtu", "a packet is too large"},
    {"window", "it sends more than it may"},
    {"quiescence", "it never stops sending"},
    {"liveness", "a connection fails for no good reason"},
    {"crash", "it crashes"},
    {"hang", "it hangs"},
    {"determinism", "the same run comes out in two ways"},
    {"output", "it prints the wrong thing"},
});

}  // namespace

std::size_t rank_of_finding(const std::string& id) {
  return static_cast<std::size_t>(std::ranges::find(finding_titles, id, &Meaning::first) -
                                  finding_titles.begin());
}

std::string title_of_finding(const std::string& id) {
  const std::size_t rank = rank_of_finding(id);
  return std::string(rank < finding_titles.size() ? finding_titles.at(rank).second : "");
}

std::string meaning_of_property(const std::string& property) {
  const auto found = std::ranges::find(property_meanings, property, &Meaning::first);
  return std::string(found == property_meanings.end() ? "a guarantee breaks" : found->second);
}

}  // namespace squall::reports
