#pragma once

#include "squall/sim/experiments/findings/evidence.hpp"

// The rules for findings, by the file that holds them.
namespace squall::sim::rules {

// setting_findings.cpp: the cause is in the link or in a computer, and no fault of the transport.
Remark burst_counts_datagrams(const Evidence& seen);
Remark address_not_followed(const Evidence& seen);
Remark long_outages(const Evidence& seen);
Remark long_stall(const Evidence& seen);
Remark reads_too_few(const Evidence& seen);
Remark socket_overflow(const Evidence& seen);
Remark policer_drops(const Evidence& seen);
Remark key_overridden(const Evidence& seen);
Remark event_ignored(const Evidence& seen);

// waiting_findings.cpp: messages wait in a queue, for a window or for a tick.
bool is_congested(const Evidence& seen);
Remark bufferbloat(const Evidence& seen);
Remark bottleneck_queue(const Evidence& seen);
Remark send_queue_growing(const Evidence& seen);
Remark window_limited(const Evidence& seen);
Remark tick_wait(const Evidence& seen);

// resend_findings.cpp: too much is sent again, or too late.
Remark slow_recovery(const Evidence& seen);
Remark lost_acks(const Evidence& seen);
Remark spurious_retransmits(const Evidence& seen);
Remark retransmission_storm(const Evidence& seen);

// delivery_findings.cpp: messages do not arrive, or not as the game asked.
Remark no_delivery(const Evidence& seen);
Remark mtu_black_hole(const Evidence& seen);
Remark no_checksum(const Evidence& seen);
Remark sessions_timing_out(const Evidence& seen);
Remark messages_refused(const Evidence& seen);
Remark sequencing_discards(const Evidence& seen);
Remark delivered_again(const Evidence& seen);
Remark reliable_unpromised(const Evidence& seen);
Remark unreliable_as_reliable(const Evidence& seen);

// flow_findings.cpp: the game's flows are laid out so that they harm themselves, or each other.
Remark fragments_lost(const Evidence& seen);
Remark channel_ignored(const Evidence& seen);
Remark behind_download(const Evidence& seen);
Remark datagrams_starve_streams(const Evidence& seen);

// game_findings.cpp: the game's own settings do not suit the path.
Remark input_delay_short(const Evidence& seen);
Remark snapshots_stay_full(const Evidence& seen);

// program_findings.cpp: the user's own programs did something that they may not have meant.
std::vector<reports::Finding> oddities_of(const reports::ProgramRuns& runs);

// filter_findings.cpp: copies or parity cost more than they give.
Remark spares_fill_queue(const Evidence& seen);
Remark spares_recover_little(const Evidence& seen);
Remark fec_groups_short(const Evidence& seen);
Remark filter_needs_tunnel(const Evidence& seen);

}  // namespace squall::sim::rules
