#include <fmt/format.h>

#include <cstdlib>

#include "squall/sim/play_test.hpp"

namespace {

thread_local std::uint64_t allocation_count = 0;

[[maybe_unused]] void* allocate_and_count(std::size_t size, std::size_t alignment) {
  ++allocation_count;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
  return memory;
}

}  // namespace

// A sanitizer's own forms of these must not meet ours, so a build with one does not count.
#ifndef SQUALL_SANITIZED
// NOLINTBEGIN(*-no-malloc,*-owning-memory)
void* operator new(std::size_t size) { return allocate_and_count(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate_and_count(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
// NOLINTEND(*-no-malloc,*-owning-memory)
#endif

namespace squall::sim {
namespace {

struct SteadyState : testing::TestWithParam<const char*> {
  void SetUp() override {
    const std::uint64_t before = allocation_count;
    study_with("");
    if (allocation_count == before) GTEST_SKIP() << "allocations are not counted in this build";
  }

  /// In the second half of a run.
  static std::uint64_t allocations_with(const std::string& keys) {
    const Study study = study_with(fmt::format(R"("transports": [{}], {})", GetParam(), keys));
    Simulation simulation({study.first(), study.cells[0].protocol(), 1});
    const auto run_until = [&](Time end) {
      while (simulation.next_time() < end) simulation.step(simulation.next_time());
      return allocation_count;
    };
    const std::uint64_t warm = run_until(study.first().duration / 2);
    return run_until(study.first().duration) - warm;
  }
};

TEST_P(SteadyState, AllocatesNothing) {
  EXPECT_EQ(allocations_with(
                R"("duration": "60s", "traffic": [{"rate": 50, "size": 100, "reply": 300}])"),
            0);
}

TEST_P(SteadyState, UnderLossAllocatesOnlyWhenABufferSetsARecord) {
  constexpr std::uint64_t messages = 100'000;
  EXPECT_LT(allocations_with(R"("duration": "4000s", "link": {"loss": 0.05})"), messages / 1000);
}

INSTANTIATE_TEST_SUITE_P(
    OurOwnTransports, SteadyState,
    testing::Values(R"({"type": "kcp", "preset": "turbo"})",
                    R"({"type": "kcp", "preset": "turbo", "session": true, "checksum": "crc32c"})",
                    R"({"type": "kcp", "preset": "turbo", "version": "kcp-go", "fec": true})",
                    R"({"type": "kcp", "preset": "turbo", "filters": [{"type": "fec"}]})",
                    R"({"type": "udp", "filters": [{"type": "repeat"}]})", R"({"type": "mercury"})",
                    R"({"type": "mercury", "preset": "internal"})", R"({"type": "tcp"})"));

}  // namespace
}  // namespace squall::sim
