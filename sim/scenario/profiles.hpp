#pragma once

#include <span>
#include <vector>

namespace squall::sim {

/// A named link.
struct Profile {
  const char* name;
  const char* link;  ///< As JSON.
  /// Who measured it, on what and when. Null for one that is only illustrative.
  const char* source = nullptr;
};

/// The illustrative ones, and then the measured.
const std::vector<Profile>& profiles();
std::span<const Profile> measured_profiles();

}  // namespace squall::sim
