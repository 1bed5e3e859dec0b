#include "squall/core/kcp/go/shard_reader.hpp"

#include <algorithm>
#include <utility>

namespace squall::kcp::go {
namespace {

constexpr std::size_t groups_held = 3;
constexpr Duration shard_lifetime = 60s;

}  // namespace

ShardReader::ShardReader(const Shards& shards)
    : shards_(shards), code_(shards.data, shards.parity), group_(shards.total()) {}

std::span<const Bytes> ShardReader::take(Time now, const Shard& shard) {
  rebuilt_.clear();
  const std::uint32_t place = shard.number % shards_.total();
  if ((place < shards_.data) != (shard.kind == Shard::Kind::data) ||
      Shard::header_size + shard.body.size() > max_mtu) {
    // If the peer's groups differ, what is held would rebuild to nonsense.
    ++misfits_;
    forget(held_.size());
    return {};
  }
  if (!hold(now, shard)) return {};
  finish_if_enough(shard.number - place);
  if (held_.size() > groups_held * shards_.total()) forget(1);
  while (!held_.empty() && now - held_.front().arrived > shard_lifetime) forget(1);
  return rebuilt_;
}

/// False if it is held already.
bool ShardReader::hold(Time now, const Shard& shard) {
  auto after = held_.end();
  while (after != held_.begin() && wrapped_difference(shard.number, after[-1].number) <= 0) {
    if ((--after)->number == shard.number) return false;
  }
  if (spare_.empty()) spare_.emplace_back();
  spare_.back().assign(shard.body.begin(), shard.body.end());
  held_.insert(after, {shard.number, now, std::move(spare_.back())});
  spare_.pop_back();
  return true;
}

void ShardReader::finish_if_enough(std::uint32_t group) {
  const auto belongs = [&](const Held& each) {
    return each.number >= group && each.number - group < shards_.total();
  };
  if (std::cmp_less(std::ranges::count_if(held_, belongs), shards_.data)) return;
  for (Buffer& body : group_) body.clear();
  for (Held& each : held_) {
    if (!belongs(each)) continue;
    group_[each.number - group].swap(each.body);
    spare_.push_back(std::move(each.body));
  }
  std::erase_if(held_, belongs);
  rebuild();
  if (last_finished_ != group) recovered_ += rebuilt_.size();
  last_finished_ = group;
}

void ShardReader::rebuild() {
  const std::span data = std::span(group_).first(shards_.data);
  missing_.clear();
  for (std::size_t place = 0; place < data.size(); ++place) {
    if (data[place].empty()) missing_.push_back(place);
  }
  if (!code_.rebuild(data, std::span(group_).subspan(shards_.data))) return;
  for (const std::size_t place : missing_) {
    const Bytes body = data[place];
    const std::size_t length = ByteReader(body).first<std::uint16_t>();
    const bool fits = length >= Shard::length_size && length <= body.size();
    if (fits) rebuilt_.push_back(body.first(length).subspan(Shard::length_size));
    if (!fits ||
        std::ranges::any_of(body.subspan(length), [](std::uint8_t byte) { return byte != 0; }))
      ++false_rebuilds_;
  }
}

void ShardReader::forget(std::size_t count) {
  for (Held& each : std::span(held_).first(count)) spare_.push_back(std::move(each.body));
  held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace squall::kcp::go
