#include "squall/core/session/slot_index.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace squall::session {
namespace {

TEST(SlotIndex, AgreesWithAMapAsKeysComeAndGo) {
  std::minstd_rand random(1);  // NOLINT(cert-*): the same on every run.
  std::vector<std::uint32_t> keys{0, UINT32_MAX};
  while (keys.size() < 100) keys.push_back(static_cast<std::uint32_t>(random()));
  SlotIndex index;
  std::map<std::uint32_t, std::uint32_t> model;
  for (std::uint32_t slot = 0; slot < 3000; ++slot) {
    const std::uint32_t changed = keys[random() % keys.size()];
    index.erase(changed);
    if (model.erase(changed) == 0) index.add(changed, model[changed] = slot);
    ASSERT_EQ(index.empty(), model.empty());
    for (const std::uint32_t key : keys)
      ASSERT_EQ(index.find(key), model.contains(key) ? std::optional(model[key]) : std::nullopt);
  }
}

}  // namespace
}  // namespace squall::session
