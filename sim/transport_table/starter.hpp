#pragma once

#include <string_view>

namespace squall::sim {

/// What `squall init` writes. It is here because it names transports.
inline constexpr std::string_view starter_scenario = R"({
  // Run this with `squall run`. `squall schema --markdown` lists every key.
  "name": "Which transport suits my game?",
  "duration": "60s",
  "runs": 10,
  "transports": [
    {"name": "kcp-turbo", "type": "kcp", "preset": "turbo"},
    {"name": "mercury", "type": "mercury", "preset": "external"},
    {"name": "tcp", "type": "tcp"}
  ],
  // One way. `squall list` shows ready profiles, such as {"profile": "4g"}.
  "link": {"delay": {"min": "15ms", "max": "25ms"}},
  "traffic": [
    {"name": "input", "from": "client", "rate": 30, "size": 40},
    {"name": "state", "from": "server", "rate": 20, "size": {"min": 100, "max": 400}}
  ],
  "sweep": {"link.loss": ["0%", "2%", "5%"]},
  "expect": [{"where": {"transport": "kcp-turbo"}, "metric": "within.100ms.share", "min": "95%"}]
}
)";

}  // namespace squall::sim
