#pragma once

#include <array>
#include <string_view>

namespace squall::sim {

/// What `squall init` writes. It is here because it names transports.
inline constexpr std::string_view starter_scenario = R"({
  // Run this with `squall run`. `squall schema --markdown` lists every key.
  "name": "Which transport suits my game?",
  "duration": "60s",
  // Each sends at once, and none makes state wait for a resend, but TCP, which must.
  "transports": [
    {"name": "kcp-turbo", "type": "kcp", "preset": "turbo", "flush_on_send": true, "unreliable": "udp"},
    {"name": "mercury", "type": "mercury", "preset": "external", "regular": false},
    {"name": "enet", "type": "enet", "channels": 2, "flush_on_send": true},
    {"name": "quic", "type": "quic", "channels": 2},
    {"name": "tcp", "type": "tcp"}
  ],
  // One way. `squall list` shows ready profiles, such as {"profile": "4g"}.
  "link": {"delay": {"min": "15ms", "max": "25ms"}},
  "traffic": [
    {"name": "input", "from": "client", "rate": 30, "size": 40},
    {"name": "state", "from": "server", "rate": 20, "size": {"min": 100, "max": 400},
     "reliability": "unreliable", "channel": 2}
  ],
  "sweep": {"link.loss": ["0%", "2%", "5%"]},
  "expect": [{"where": {"transport": "kcp-turbo"}, "metric": "within.100ms.share", "min": "95%"}]
}
)";

/// What `squall init --plugin` writes. Its two files are in examples/starters.
struct ProtocolStarter {
  const char* language;
  const char* protocol;
  const char* harness;
  const char* build;
  const char* transport;  ///< Its keys in the scenario.
};

inline constexpr std::array<ProtocolStarter, 5> protocol_starters{{
    {"c", "protocol.c", "squall_plugin.h", "cc -O2 -shared -fPIC -o libprotocol.so protocol.c",
     R"("type": "plugin", "path": "libprotocol.so")"},
    {"rust", "protocol.rs", "squall.rs", "rustc -O --edition 2021 protocol.rs",
     R"("type": "process", "command": ["./protocol"])"},
    {"go", "protocol.go", "squall.go", "go build -o protocol protocol.go squall.go",
     R"("type": "process", "command": ["./protocol"])"},
    {"csharp", "Protocol.cs", "Squall.cs", "mcs -debug -out:protocol.exe Protocol.cs Squall.cs",
     R"("type": "process", "command": ["mono", "--debug", "protocol.exe"])"},
    {"python", "protocol.py", "squall.py", "python3 -m py_compile protocol.py squall.py",
     R"("type": "process", "command": ["python3", "protocol.py"])"},
}};

/// A format, which takes a starter's `transport`.
inline constexpr std::string_view protocol_scenario = R"({{
  "name": "My protocol against KCP",
  "duration": "20s",
  "transports": [
    {{"name": "mine", {}, "options": {{"timeout_ms": 100}}}},
    {{"name": "turbo", "type": "kcp", "preset": "turbo"}}
  ],
  "link": {{"delay": "20ms", "loss": "5%"}},
  "traffic": [{{"name": "input", "rate": 30, "size": 100}}],
  "rank_by": "within.100ms.share"
}}
)";

}  // namespace squall::sim
