#include "squall/sim/fit/captures/survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "squall/sim/base/files.hpp"
#include "squall/sim/base/units.hpp"

namespace squall::sim::captures {

void Survey::add(const Frame& frame) {
  ++frames_[static_cast<std::size_t>(frame.kind)];
  if (frame.kind != Frame::Kind::udp) return;
  if (conversations_.size() == max_conversations) forget_quieter_half();
  const Conversation::Ends ends = Conversation::ends_of(frame);
  Conversation& conversation = conversations_.try_emplace(ends, Conversation{ends}).first->second;
  const std::size_t sender = frame.from == ends[0] ? 0 : 1;
  ++conversation.packets;
  if (frame.time < conversation.start) {
    conversation.start = frame.time;
    conversation.opener = sender;
  }
  std::optional<std::uint16_t>& first_id = conversation.first_ip_id[sender];
  if (!first_id) first_id = frame.ip_id;
  if (first_id != frame.ip_id) conversation.numbers_packets[sender] = true;
}

const Conversation& Survey::busiest() const {
  if (conversations_.empty()) {
    const std::string others = list_other_packets();
    throw BadInput(others.empty() ? "holds no packets" : "holds no UDP, only " + others);
  }
  const Conversation& first = *ranked().front();
  if (is_on_port(first)) return first;
  throw BadInput(
      fmt::format("holds no UDP on port {}, only {}", port_.value_or(0), list_conversations(0)));
}

std::size_t Survey::peers_of(const Endpoint& endpoint) const {
  std::size_t peers = 0;
  for (const auto& [ends, conversation] : conversations_)
    peers += ends[0] == endpoint || ends[1] == endpoint ? 1 : 0;
  return peers;
}

std::vector<std::string> Survey::remarks() const {
  std::vector<std::string> remarks;
  if (conversations_.size() > 1) {
    remarks.push_back(fmt::format("Other UDP was left out: {}. --port chooses among conversations.",
                                  list_conversations(1)));
  }
  if (has_forgotten_) {
    remarks.push_back(fmt::format(
        "The capture holds {} UDP conversations or more, so the quietest were not kept count of.",
        max_conversations));
  }
  if (const std::string others = list_other_packets(); !others.empty())
    remarks.push_back(fmt::format("Skipped: {}.", others));
  return remarks;
}

bool Survey::is_on_port(const Conversation& conversation) const {
  return !port_ || conversation.ends[0].port == port_ || conversation.ends[1].port == port_;
}

std::vector<const Conversation*> Survey::ranked() const {
  std::vector<const Conversation*> all;
  all.reserve(conversations_.size());
  for (const auto& [ends, conversation] : conversations_) all.push_back(&conversation);
  std::ranges::stable_sort(all, std::greater(), [&](const Conversation* each) {
    return std::pair(is_on_port(*each), each->packets);
  });
  return all;
}

std::string Survey::list_conversations(std::size_t from_rank) const {
  const std::vector<const Conversation*> all = ranked();
  const std::size_t end = std::min(all.size(), from_rank + 4);
  std::vector<std::string> items;
  for (std::size_t rank = from_rank; rank < end; ++rank) {
    const Conversation& each = *all[rank];
    items.push_back(fmt::format("{} with {} ({})", to_string(each.ends[0]), to_string(each.ends[1]),
                                count_of(each.packets, "packet")));
  }
  if (end < all.size()) items.push_back(fmt::format("and {} more", all.size() - end));
  return fmt::to_string(fmt::join(items, ", "));
}

std::string Survey::list_other_packets() const {
  std::vector<std::string> items;
  const auto mention = [&](Frame::Kind kind, std::string_view noun, std::string_view rest = "") {
    if (const std::uint64_t count = frames_[static_cast<std::size_t>(kind)]; count > 0)
      items.push_back(count_of(count, noun).append(rest));
  };
  mention(Frame::Kind::tcp, "TCP packet");
  mention(Frame::Kind::icmp, "ICMP packet");
  mention(Frame::Kind::other, "packet", " of other protocols");
  mention(Frame::Kind::later_fragment, "IP fragment", " after a datagram's first");
  mention(Frame::Kind::unreadable, "packet", " with headers damaged or cut by the snap length");
  return fmt::to_string(fmt::join(items, ", "));
}

void Survey::forget_quieter_half() {
  const std::vector<const Conversation*> all = ranked();
  for (std::size_t rank = all.size() / 2; rank < all.size(); ++rank)
    conversations_.erase(Conversation::Ends(all[rank]->ends));
  has_forgotten_ = true;
}

}  // namespace squall::sim::captures
