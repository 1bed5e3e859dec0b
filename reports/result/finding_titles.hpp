#pragma once

#include <string>

namespace squall::reports {

/// What a finding comes to, as a clause in plain words. Empty for an id that is not known.
std::string title_of_finding(const std::string& id);
/// The lower, the more it explains.
std::size_t rank_of_finding(const std::string& id);
/// Likewise, what it is for a property to be broken.
std::string meaning_of_property(const std::string& property);

}  // namespace squall::reports
