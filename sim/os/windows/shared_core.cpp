#include "squall/sim/os/shared_core.hpp"

namespace squall::sim {

// Windows is left to place the two itself.
void SharedCore::set_free() const {}
void SharedCore::bind_to_this_core() const {}

}  // namespace squall::sim
