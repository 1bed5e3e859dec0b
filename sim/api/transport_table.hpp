// The one place that lists the transports. A new one is a folder in transports/ and a row here.
#pragma once

namespace squall::sim {

/// A program calls this first, before it reads any scenario.
void register_transports();

}  // namespace squall::sim
