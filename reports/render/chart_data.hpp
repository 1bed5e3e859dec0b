#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// What the page's scripts draw, as JSON that cannot end the script element it sits in.
std::string chart_data(const Result& result);

}  // namespace squall::reports
