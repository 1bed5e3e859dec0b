#pragma once

#include "squall/sim/play_test.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

/// A scenario in which a finding fires, and the cure after which it must not.
struct Symptom {
  const char* id;
  const char* keys;
  const char* cure;
};

inline std::vector<std::string> finding_ids_of(const TransportType& type) {
  std::vector<std::string> ids(type.warning_ids.begin(), type.warning_ids.end());
  for (const FindingRule& rule : type.findings) ids.emplace_back(rule.id);
  return ids;
}

/// There must be a symptom for each of the `ids`.
inline void expect_each_fires_until_cured(const std::vector<std::string>& ids,
                                          const std::vector<Symptom>& symptoms) {
  std::vector<std::string> shown;
  for (const auto& [id, keys, cure] : symptoms) {
    EXPECT_THAT(Played(keys).findings(), testing::Contains(id));
    EXPECT_THAT(Played(keys, {cure}).findings(), testing::Not(testing::Contains(id)));
    shown.emplace_back(id);
  }
  EXPECT_THAT(shown, testing::UnorderedElementsAreArray(ids));
}

}  // namespace squall::sim
