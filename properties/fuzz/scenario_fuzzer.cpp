#include "squall/sim/experiments/study/study.hpp"
#include "squall/sim/scenario/link_keys.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    if (text.starts_with('#')) return squall::sim::parse_trace(text).empty() ? -1 : 0;
    // What was accepted goes into the result, and must be read again when shards are merged.
    const std::string resolved = squall::sim::read_study_text(text, {.open_files = false}).resolved;
    try {
      squall::sim::read_study_text(resolved, {.open_files = false});
    } catch (const squall::sim::BadInput& error) {
      throw std::logic_error(error.what());
    }
  } catch (const squall::sim::BadInput&) {
    return 0;
  }
  return 0;
}
