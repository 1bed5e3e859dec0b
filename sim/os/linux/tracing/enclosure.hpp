#pragma once

#include "squall/sim/base/isolator.hpp"

namespace squall::sim::tracing {

/// As `Isolator::isolate`. The work is the first process of new namespaces, with no network, on one
/// core. Whatever it starts ends with it, and it ends with this process.
Isolated enclose(const std::function<void(const ChildWriter&)>& work);

/// Throws `BadInput` if a call has failed, to say that this system forbids `what`, and how to
/// allow it.
void check_allowed(bool succeeded, const char* what);

}  // namespace squall::sim::tracing
