#pragma once

#include <string_view>
#include <vector>

#include "squall/sim/base/platform.hpp"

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

/// What `squall init --plugin` writes. Its files are in a folder of examples/starters.
struct ProtocolStarter {
  const char* language;
  const char* folder;
  std::vector<const char*> files;  ///< The first is the protocol.
  const char* build;
  const char* transport;  ///< Its keys in the scenario.
};

inline std::vector<ProtocolStarter> protocol_starters() {
  const ProtocolStarter dotnet{"dotnet",
                               "csharp",
                               {"Protocol.cs", "Squall.cs", "Protocol.csproj"},
                               "dotnet build Protocol.csproj -c Release -o bin",
                               R"("type": "process", "command": ["dotnet", "bin/Protocol.dll"])"};
  ProtocolStarter csharp{"csharp",
                         "csharp",
                         {"Protocol.cs", "Squall.cs"},
                         "mcs -debug -out:protocol.exe Protocol.cs Squall.cs",
                         R"("type": "process", "command": ["mono", "--debug", "protocol.exe"])"};
  if (is_windows)
    csharp = {csharp.language, dotnet.folder, dotnet.files, dotnet.build, dotnet.transport};
  return {
      {"c",
       "c",
       {"protocol.c", "squall_plugin.h"},
       "cc -O2 -shared -fPIC -o libprotocol.so protocol.c",
       R"("type": "plugin", "path": "libprotocol.so")"},
      {"rust",
       "rust",
       {"protocol.rs", "squall.rs"},
       "rustc -O --edition 2021 protocol.rs",
       R"("type": "process", "command": ["./protocol"])"},
      {"go",
       "go",
       {"protocol.go", "squall.go"},
       is_windows ? "go build -o protocol.exe protocol.go squall.go"
                  : "go build -o protocol protocol.go squall.go",
       R"("type": "process", "command": ["./protocol"])"},
      csharp,
      dotnet,
      {"python",
       "python",
       {"protocol.py", "squall.py"},
       is_windows ? "python -m py_compile protocol.py squall.py"
                  : "python3 -m py_compile protocol.py squall.py",
       is_windows ? R"("type": "process", "command": ["python", "protocol.py"])"
                  : R"("type": "process", "command": ["python3", "protocol.py"])"},
  };
}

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

/// For the user's own game. It takes the server's command, and the client's.
inline constexpr std::string_view program_scenario = R"-({{
  "format": 1,
  "name": "My game",
  "duration": "20s",   // The programs are stopped after this and the drain, unless they end sooner.
  "drain": "2s",
  "runs": 4,
  "clients": 2,        // In the client's command, {{client}} stands for its number.
  "link": {{"delay": "20ms", "loss": "2%"}},
  "transports": [{{
    "type": "program",
    // A crash, a hang or an exit status other than 0 always fails. These take regular expressions.
    "server": {{
      "command": {},
      "forbid": ["SCRIPT ERROR", "DESYNC"]
    }},
    "client": {{
      "command": {},
      "forbid": ["SCRIPT ERROR", "DESYNC"],
      "require": [],   // Such as ["joined"]. Each client must print a line that matches.
      "figures": {{}}    // Such as {{"ping": "ping ([0-9.]+)"}}.
    }}
  }}],
  // This fails if the server never hears from a client.
  "expect": [{{"metric": "wire.up.silences.longest_ms", "max": "19s"}}]
}}
)-";

}  // namespace squall::sim
