#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

#include "squall/core/basics.hpp"

namespace squall::properties {

/// Checks a property on `cases` inputs from a fixed seed. SQUALL_LONG=N gives N times as many,
/// from seed N. RC_PARAMS overrides both, which is how a failure is replayed.
template <class Property>
void check_property(int cases, int max_size, Property property) {
  const char* const factor = std::getenv("SQUALL_LONG");
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  if (std::getenv("RC_PARAMS") == nullptr) {
    params.seed = factor == nullptr ? 1 : std::stoull(factor);
    params.maxSuccess = cases * static_cast<int>(params.seed);
    params.maxSize = max_size;
  }
  const auto* test = testing::UnitTest::GetInstance()->current_test_info();
  const std::string name = std::string(test->test_suite_name()) + "." + test->name();
  const auto result =
      rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{name, name}, params);
  if (result.template is<rc::detail::SuccessResult>()) return;
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  FAIL() << message.str() << "\nReplay: RC_PARAMS='seed=" << params.seed
         << " max_success=" << params.maxSuccess << " max_size=" << params.maxSize
         << "' build-test/bin/properties_test --gtest_filter=" << name;
}

/// From `low` to `high`, both included, at any size.
template <class T>
rc::Gen<T> between(T low, T high) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange<T>(low, static_cast<T>(high + 1)));
}

inline rc::Gen<Buffer> some_bytes(std::size_t most) {
  return rc::gen::mapcat(between<std::size_t>(0, most), [](std::size_t size) {
    return rc::gen::container<Buffer>(size, between<std::uint8_t>(0, 254));
  });
}

}  // namespace squall::properties
