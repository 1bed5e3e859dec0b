// A log may probe several hosts, of which one is read.
#pragma once

#include <map>

#include "squall/sim/fit/logs/log_text.hpp"
#include "squall/sim/fit/logs/read_log.hpp"

namespace squall::sim {

struct LogHost {
  [[nodiscard]] std::string_view key() const { return address.empty() ? name : address; }
  [[nodiscard]] bool is_called(std::string_view wanted) const;

  std::string_view name{}, address{};  ///< Either may be empty.
};

/// The first IP address in the text, and the name before it if it is in brackets.
LogHost host_in(std::string_view text);

class LogHosts {
 public:
  /// Gives its place. A name alone finds the host that last had it.
  std::size_t add(const LogHost& host);
  [[nodiscard]] bool has(const LogHost& host) const { return places_.contains(host.key()); }
  [[nodiscard]] std::size_t size() const { return hosts_.size(); }
  /// Whether to read each place: the target's, or the only one that answered. Throws `BadInput` to
  /// ask.
  std::vector<bool> choose(const LogOptions& options, ProbeLog& log) const;

  std::set<std::size_t> answered;  ///< The places of those that did.

 private:
  std::vector<LogHost> hosts_;
  std::map<std::string_view, std::size_t> places_;
};

}  // namespace squall::sim
