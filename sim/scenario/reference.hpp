#pragma once

#include <string>

namespace squall::sim {

/// Every key of a scenario, as a Markdown page made from the schema.
std::string key_reference();

}  // namespace squall::sim
