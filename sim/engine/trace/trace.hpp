// Ways to see one run: as JSON Lines, as a story for the terminal, as a capture, and as a ladder.
#pragma once

#include <ostream>

#include "squall/sim/scenario/scenario.hpp"
#include "squall/sim/transports/happening.hpp"

namespace squall::sim {

/// Each observer keeps references to its arguments.
Observer write_json_lines(std::ostream& out, const Scenario& scenario, const Protocol& protocol);
Observer write_story(std::vector<std::string>& lines, const Scenario& scenario,
                     const Protocol& protocol);
/// Every datagram as its sender handed it over, so with those that were then lost.
Observer write_capture(std::ostream& out, const Protocol& protocol);

/// Such as "data sn=3 una=1 len=100 + ack sn=0", leaving out what rarely matters.
std::string summary_of(const Happening& sent, const Protocol& protocol);

void write_pcap_header(std::ostream& out);
/// `time` counts from 1970. Bytes without a header of their `own` get UDP's.
void write_pcap_packet(std::ostream& out, Time time, const Route& route, Bytes bytes,
                       const std::optional<OwnIpHeader>& own = {});

}  // namespace squall::sim
