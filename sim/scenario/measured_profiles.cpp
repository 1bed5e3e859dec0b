#include "squall/sim/scenario/profiles.hpp"

namespace squall::sim {

std::span<const Profile> measured_profiles() { return {}; }

}  // namespace squall::sim
