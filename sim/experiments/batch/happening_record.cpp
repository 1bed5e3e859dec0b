#include "squall/sim/experiments/batch/happening_record.hpp"

#include <cstring>

namespace squall::sim {
namespace {

// A record is this mark, the struct and its bytes.
constexpr char happening_mark = '!';
static_assert(std::is_trivially_copyable_v<Happening>);

}  // namespace

std::string record_of(const Happening& happening) {
  std::string record(1 + sizeof happening, happening_mark);
  std::memcpy(&record[1], &happening, sizeof happening);
  return record.append(happening.text());
}

std::optional<Happening> take_happening(std::string_view& output) {
  if (!output.starts_with(happening_mark) || output.size() <= sizeof(Happening))
    return std::nullopt;
  Happening happening;
  std::memcpy(static_cast<void*>(&happening), &output[1], sizeof happening);
  output.remove_prefix(1 + sizeof happening);
  happening.bytes = bytes_of(output.substr(0, happening.bytes.size()));
  output.remove_prefix(happening.bytes.size());
  return happening;
}

std::string_view replay_happenings(std::string_view output, const Observer& observer) {
  while (const auto happening = take_happening(output)) {
    if (observer) observer(*happening);
  }
  return output;
}

}  // namespace squall::sim
