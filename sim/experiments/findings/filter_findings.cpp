#include <fmt/format.h>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/experiments/findings/rules.hpp"

namespace squall::sim::rules {
namespace {

std::uint64_t spares_sent(const reports::Tally& tally) {
  return tally.counter("repeat_copies") + tally.counter("fec_parity");
}

}  // namespace

Remark spares_fill_queue(const Evidence& seen) {
  const reports::Wire& wire = seen.tally.wire;
  const double overflowed =
      reports::ratio(wire.dropped_queue + wire.dropped_egress, wire.datagrams);
  if (spares_sent(seen.tally) == 0 || overflowed < 0.01 || !bufferbloat(seen).words.empty())
    return {};
  return fmt::format(
      "A full queue dropped {} of all datagrams, both ways together, and copies or parity add to "
      "what fills it. They "
      "repair loss that does not depend on what is sent; squall explain tries without them.",
      reports::percent(overflowed));
}

Remark spares_recover_little(const Evidence& seen) {
  constexpr double telling_losses = 50;
  const reports::Tally& tally = seen.tally;
  const std::uint64_t spares = spares_sent(tally);
  if (spares == 0 || spares >= tally.wire.datagrams || !spares_fill_queue(seen).words.empty())
    return {};
  const double lost = reports::ratio(tally.wire.dropped, tally.wire.datagrams) *
                      static_cast<double>(tally.wire.datagrams - spares);
  const double recovered =
      static_cast<double>(tally.counter("repeat_recovered") + tally.counter("fec_recovered"));
  if (lost < telling_losses || recovered >= lost / 3) return {};
  return fmt::format(
      "Copies or parity were {} of the datagrams, and recovered only about {:.0f}% of those lost. "
      "They are lost with what they protect where a loss outlasts their spacing or wait, or takes "
      "more of a group than it has parity. squall explain tries other filters, and none.",
      reports::percent(reports::ratio(spares, tally.wire.datagrams)), 100 * recovered / lost);
}

Remark fec_groups_short(const Evidence& seen) {
  const reports::Tally& tally = seen.tally;
  const std::uint64_t spares = spares_sent(tally);
  const std::uint64_t short_groups = tally.counter("fec_short_groups");
  if (2 * short_groups <= tally.counter("fec_groups") || spares >= tally.wire.datagrams) return {};
  return fmt::format(
      "{} of FEC's groups were closed short when their wait ran out, each with all its parity. So "
      "it sent {:.1f} parity datagrams for each of data. A longer wait sends fewer, and repairs "
      "later.",
      reports::percent(reports::ratio(short_groups, tally.counter("fec_groups"))),
      reports::ratio(tally.counter("fec_parity"), tally.wire.datagrams - spares));
}

Remark filter_needs_tunnel(const Evidence& seen) {
  if (!seen.protocol.envelope.own_ip_header || spares_sent(seen.tally) == 0) return {};
  return std::string(
      "This transport is the kernel's, so a game can put a filter under it only through a tunnel. "
      "The tunnel's own headers are not counted here.");
}

}  // namespace squall::sim::rules
