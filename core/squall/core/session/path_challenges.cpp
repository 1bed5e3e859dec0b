#include "squall/core/session/path_challenges.hpp"

#include <algorithm>
#include <array>

#include "squall/core/endian.hpp"
#include "squall/core/reflected_crc.hpp"

namespace squall::session {
namespace {

/// Differs for each challenge, so that an old answer answers nothing. It is no secret.
std::uint64_t token_for(Time now, std::uint32_t conv, Address address) {
  std::array<std::uint8_t, 18> occasion{};
  store_le(occasion.data(), static_cast<std::uint64_t>(now.count()));
  store_le(&occasion[8], conv);
  store_le(&occasion[12], address.host);
  store_le(&occasion[16], address.port);
  return reflected_crc<std::uint64_t, 0xC96C'5795'D787'0F42>(occasion);
}

}  // namespace

std::optional<std::uint64_t> PathChallenges::issue(Time now, std::uint32_t conv, Address address,
                                                   Bytes frame) {
  auto slot = std::ranges::find(open_, address, &Challenge::address);
  const bool is_new = slot == open_.end();
  if (is_new && open_.size() < max_addresses) open_.push_back({address});
  if (is_new) slot = std::ranges::min_element(open_, {}, &Challenge::sent);
  if (now < slot->sent + spacing) return std::nullopt;
  // An address keeps its token, since the round trip may be longer than the spacing.
  *slot = {address,
           is_new ? token_for(now, conv, address) : slot->token,
           now,
           {frame.begin(), frame.end()}};
  return slot->token;
}

std::optional<Buffer> PathChallenges::answer(Address from, std::uint64_t token) {
  const auto slot = std::ranges::find(open_, from, &Challenge::address);
  if (slot == open_.end() || slot->token != token) return std::nullopt;
  return std::move(slot->frame);
}

}  // namespace squall::session
