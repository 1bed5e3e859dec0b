#include "squall/sim/fit/logs/hosts.hpp"

#include <fmt/format.h>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

/// Without the port, scope or punctuation that may follow it.
std::string_view address_at(std::string_view word) {
  const std::string_view four = word.substr(0, word.find_first_not_of("0123456789."));
  if (std::ranges::count(four, '.') == 3 && !four.ends_with('.')) return four;
  std::string_view six = word.substr(0, word.find_first_not_of("0123456789abcdefABCDEF:"));
  if (six.ends_with(":::") || (six.ends_with(':') && !six.ends_with("::"))) six.remove_suffix(1);
  return has_text(six, "::") || std::ranges::count(six, ':') >= 7 ? six : "";
}

/// A player's own router answers when the game's server does not.
bool is_nearby(const LogHost& host) {
  return std::ranges::any_of(Words{"192.168.", "10.", "172.", "127.", "fe80:"},
                             [&](auto start) { return host.key().starts_with(start); });
}

std::string label_of(const LogHost& host) {
  if (host.name.empty() || host.name == host.key()) return quotable(host.key());
  return fmt::format("{} ({})", quotable(host.address), quotable(host.name));
}

}  // namespace

bool LogHost::is_called(std::string_view wanted) const {
  return !trimmed(wanted).empty() &&
         is_one_of(folded(wanted), {lowercase(name), lowercase(address)});
}

LogHost host_in(std::string_view text) {
  LogHost host;
  for (const std::string_view word : words_in(text, " \t,()[]")) {
    const auto at = static_cast<std::size_t>(word.data() - text.data());
    const std::string_view address = address_at(word);
    // A name may start with an address, as in "7.113.0.203-static.example (203.0.113.7)".
    if (!address.empty() && !word.substr(address.size()).starts_with('-'))
      return {at > 0 && has_text("([", text.substr(at - 1, 1)) ? host.name : "", address};
    host.name = word;
  }
  return {};
}

std::size_t LogHosts::add(const LogHost& host) {
  const auto [known, is_new] = places_.emplace(host.key(), hosts_.size());
  if (is_new) hosts_.push_back(host);
  if (is_new && !host.name.empty()) places_[host.name] = known->second;
  return known->second;
}

std::vector<bool> LogHosts::choose(const LogOptions& options, ProbeLog& log) const {
  if (hosts_.empty()) return {true};
  constexpr std::size_t few = 20;
  std::vector<bool> chosen;
  std::vector<std::string> all;
  std::vector<std::string> taken;
  for (const LogHost& host : hosts_) {
    const bool is_only =
        size() == 1 || (answered.size() == 1 && answered.contains(all.size()) && !is_nearby(host));
    chosen.push_back(options.target ? host.is_called(*options.target) : is_only);
    all.push_back(label_of(host));
    if (chosen.back()) taken.push_back(all.back());
  }
  if (taken.empty() && options.target)
    throw BadInput(fmt::format("--target: the log has no {}, only {}", quotable(*options.target),
                               reports::listed(all, few)));
  if (taken.empty())
    throw BadInput(fmt::format("has {} hosts; add --target with one of them: {}", size(),
                               reports::listed(all, few, "or")));
  log.source.host = reports::listed(taken, few);
  if (!options.target && size() > 1)
    log.remarks.push_back("Only one host answered, of " + reports::listed(all, few) + ".");
  log.source.flags.insert("--target");
  return chosen;
}

}  // namespace squall::sim
