#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// Something that makes a result fail.
struct Failure {
  const Cell* cell;
  std::string text;                      ///< A sentence.
  const Violation* violation = nullptr;  ///< Null unless a property broke.
};

/// Broken properties first, each once for a cell; and then what was expected and not met.
std::vector<Failure> failures_of(const Result& result);

}  // namespace squall::reports
