#include "squall/sim/engine/programs/message_marks.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace squall::sim {

/// Of one flow.
class MessageMarks::Pairing {
 public:
  Pairing(const MessageMarks& owner, const MarkedFlow& flow)
      : owner_(owner), server_(static_cast<std::uint32_t>(owner.clients_.size())) {
    for (const auto& [id, marks] : flow) learn_kind(marks);
    for (const auto& [id, marks] : flow) pair_up(marks);
  }

  [[nodiscard]] bool has_unsent() const { return has_unsent_; }

  void add_to(std::vector<Message>& messages, std::uint8_t flow) const {
    // When the first and the last that came to each client were sent.
    std::vector<std::pair<Time, Time>> spans(server_, {never, Time::min()});
    for (const Sent& each : all_) {
      if (each.got == never) continue;
      auto& [first, last] = spans[each.client];
      first = std::min(first, each.time);
      last = std::max(last, each.time);
    }
    for (const Sent& each : all_) {
      if (each.client == nobody) continue;
      const auto [first, last] = spans[each.client];
      const bool is_before_joining =
          each.client != each.sender && first != never && each.time < first && is_broadcast_;
      const bool is_after_leaving =
          first != never && each.time > last &&
          std::min(owner_.ended_[each.client], owner_.ended_[server_]) < each.time + 1s;
      if (!is_before_joining && !is_after_leaving)
        messages.push_back({flow, each.client, each.time, each.got, each.copies});
    }
  }

 private:
  static constexpr std::uint32_t nobody = UINT32_MAX;
  struct Sent {
    Time time;
    std::uint32_t sender;
    std::uint32_t client;  ///< Whose it is counted as.
    Time got = never;
    std::uint32_t copies = 0;
  };

  /// A flow is broadcast if more clients get a message than it is sent times.
  void learn_kind(const std::vector<Mark>& marks) {
    std::set<std::uint32_t> receivers;
    std::size_t sendings = 0;
    for (const Mark& mark : marks) {
      if (!mark.is_sent && mark.host != server_) receivers.insert(mark.host);
      if (mark.is_sent) (mark.host == server_ ? server_sends_ : clients_send_) = true;
      sendings += mark.is_sent ? 1 : 0;
    }
    is_broadcast_ = is_broadcast_ || (sendings > 0 && receivers.size() > sendings);
  }

  [[nodiscard]] Landing last_landing(std::uint32_t client, Direction direction, Time by) const {
    const std::vector<Landing>& landings = owner_.clients_[client].landings[direction];
    const auto after = std::ranges::upper_bound(landings, by, {}, &Landing::arrived);
    return after == landings.begin() ? Landing() : after[-1];
  }

  [[nodiscard]] bool is_present(std::uint32_t client, Time time) const {
    const std::vector<Landing>& heard = owner_.clients_[client].landings[up];
    return !heard.empty() && heard[0].arrived <= time && time < owner_.ended_[client];
  }

  void send(const Mark& mark) {
    if (!is_broadcast_) {
      open_.push_back(all_.size());
      all_.push_back({mark.time, mark.host, mark.host == server_ ? nobody : mark.host});
      return;
    }
    for (std::uint32_t client = 0; client < server_; ++client) {
      if (client == mark.host || !is_present(client, mark.time)) continue;
      open_.push_back(all_.size());
      all_.push_back({mark.time, mark.host, client});
    }
  }

  [[nodiscard]] bool may_be(const Sent& sent, const Mark& got) const {
    if (is_broadcast_) return sent.client == got.host;
    if (got.host == server_) return sent.sender != server_ || !clients_send_;
    return sent.sender == server_ || !server_sends_;
  }

  /// The higher, the likelier. An echo is the client's own.
  [[nodiscard]] auto likelihood(const Sent& sent, const Mark& got) const {
    Landing last;
    if (got.host != server_) last = last_landing(got.host, down, got.time);
    if (got.host == server_ && sent.sender != server_)
      last = last_landing(sent.sender, up, got.time);
    return std::tuple(last.newest_sent >= sent.time, sent.sender == got.host, sent.got == never,
                      last.arrived, sent.time);
  }

  void get(const Mark& mark) {
    constexpr Duration longest_wait = 60s;
    std::erase_if(open_,
                  [&](std::size_t each) { return mark.time - all_[each].time > longest_wait; });
    Sent* best = nullptr;
    for (const std::size_t each : open_) {
      Sent& sent = all_[each];
      if (may_be(sent, mark) &&
          (best == nullptr || likelihood(sent, mark) > likelihood(*best, mark)))
        best = &sent;
    }
    if (best == nullptr) return;
    if (best->got != never) {
      ++best->copies;
      return;
    }
    best->got = mark.time;
    if (best->client == nobody)
      best->client = mark.host == server_ ? likeliest_loser(*best, {}) : mark.host;
  }

  /// Of the clients that were there, and have no such message yet, the first to lose a datagram.
  [[nodiscard]] std::uint32_t likeliest_loser(const Sent& sent,
                                              const std::set<std::uint32_t>& served) const {
    std::optional<std::tuple<bool, Time, std::uint32_t>> best;
    for (std::uint32_t client = 0; client < server_; ++client) {
      if (!is_present(client, sent.time)) continue;
      const std::vector<Time>& drops = owner_.clients_[client].drops;
      const auto drop = std::ranges::lower_bound(drops, sent.time);
      const std::tuple own(served.contains(client), drop == drops.end() ? never : *drop, client);
      best = std::min(best.value_or(own), own);
    }
    return best ? std::get<2>(*best) : nobody;
  }

  void pair_up(const std::vector<Mark>& marks) {
    const std::size_t first = all_.size();
    open_.clear();
    has_unsent_ = has_unsent_ || !marks[0].is_sent;
    for (const Mark& mark : marks) mark.is_sent ? send(mark) : get(mark);
    std::set<std::uint32_t> served;
    for (const Sent& each : std::span(all_).subspan(first)) served.insert(each.client);
    for (Sent& each : std::span(all_).subspan(first)) {
      if (each.client == nobody) served.insert(each.client = likeliest_loser(each, served));
    }
  }

  const MessageMarks& owner_;
  std::uint32_t server_;
  bool server_sends_ = false;
  bool clients_send_ = false;
  bool is_broadcast_ = false;
  bool has_unsent_ = false;
  std::vector<Sent> all_;
  std::vector<std::size_t> open_;  ///< Those of one ID that are recent enough to be got.
};

std::string MessageMarks::read(std::uint32_t host, Time now, std::string_view line) {
  constexpr std::string_view opening = "squall: ";
  const std::size_t at = line.find(opening);
  if (at == std::string_view::npos) return "";
  std::string verb;
  std::string flow;
  std::string id;
  std::istringstream(std::string(line.substr(at + opening.size()))) >> verb >> flow >> id;
  if (verb != "sent" && verb != "got") return "";
  if (id.empty()) return "printed a mark with no ID";
  if (flow.size() > 64 ||
      !std::ranges::all_of(flow, [](unsigned char each) { return std::isgraph(each) != 0; }))
    return "marked a flow whose name is not up to 64 characters of ASCII";
  if (flows_.size() == most_flows && !flows_.contains(flow)) return "marked more than 64 flows";
  flows_[flow][id].push_back({now, host, verb == "sent"});
  return "";
}

void MessageMarks::arrived(std::uint32_t client, Direction direction, Time sent, Time now) {
  std::vector<Landing>& landings = clients_[client].landings[direction];
  landings.push_back({now, landings.empty() ? sent : std::max(sent, landings.back().newest_sent)});
}

std::vector<std::string> MessageMarks::flows() const {
  std::vector<std::string> names;
  names.reserve(flows_.size());
  for (const auto& [name, flow] : flows_) names.push_back(name);
  return names;
}

std::vector<MessageMarks::Message> MessageMarks::messages(
    const std::function<void(const std::string&)>& unsent) const {
  std::vector<Message> all;
  std::uint8_t number = 0;
  for (const auto& [name, flow] : flows_) {
    const Pairing pairing(*this, flow);
    pairing.add_to(all, number++);
    if (pairing.has_unsent()) unsent(name);
  }
  return all;
}

}  // namespace squall::sim
