#pragma once

namespace squall::sim {

/// Thrown out of a run that was asked to stop.
struct Interrupted {};

/// From now on, SIGINT and SIGTERM only make `interrupted` true. A second one ends the process,
/// unless it comes too soon after the first to be a separate request.
void catch_interrupts();
bool interrupted();

}  // namespace squall::sim
