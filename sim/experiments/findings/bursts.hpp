// A queue overflows either because its rate is too low for the traffic, or because too much comes
// at once. Only the first is cured by a higher rate.
#pragma once

#include "squall/sim/experiments/findings/evidence.hpp"

namespace squall::sim::rules {

/// Whether the flows alone, with nothing resent, would all but fill the egress.
bool flows_fill_egress(const Evidence& seen);
/// False if what the server sends at once would overflow a client's link too.
bool is_egress_to_blame(const Evidence& seen);
/// Queues overflowed, and the transport's window lets out more at once than they hold.
Remark window_overflows_queues(const Evidence& seen, Direction direction);

}  // namespace squall::sim::rules
