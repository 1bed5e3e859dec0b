// Replays transcripts of calls to upstream KCP, and checks that `kcp::Kcp` gives the same answers.
// Each line is one call as JSON: its "op", its arguments and what came back, with bytes in hex.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/hex.hpp>

#include <fstream>
#include <nlohmann/json.hpp>

#include "squall/core/kcp/kcp.hpp"

namespace {

using nlohmann::json;
using squall::kcp::Kcp;
using squall::kcp::Version;

squall::Buffer from_hex(const std::string& hex) {
  squall::Buffer bytes;
  boost::algorithm::unhex(hex, std::back_inserter(bytes));
  return bytes;
}

std::string to_hex(squall::Bytes bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

Kcp create(const json& call) {
  const std::map<std::string, Version> versions{
      {"1.7", Version::v1_7}, {"1.7.1", Version::v1_7_1}, {"2.1.1", Version::v2_1_1}};
  return Kcp(call.at("conv"), versions.at(call.at("version")));
}

void set(Kcp& kcp, const std::string& name, const json& value) {
  if (name == "stream") {
    kcp.set_stream(value != 0 && value != false);
  } else if (name == "min_rto") {
    kcp.set_min_rto(value);
  } else if (name == "fast_limit") {
    kcp.set_fast_limit(value);
  } else if (name == "dead_link") {
    kcp.set_dead_link(value);
  } else {
    throw std::runtime_error("unknown setting " + name);
  }
}

json flush(Kcp& kcp, const json& call) {
  squall::Outbox out;
  call["op"] == "update" ? kcp.update(call.at("now"), {out}) : kcp.flush({out});
  json datagrams = json::array();
  for (const auto& datagram : out.datagrams()) datagrams.push_back(to_hex(out.bytes(datagram)));
  return datagrams;
}

/// Makes the call, and returns the fields that came back.
json perform(Kcp& kcp, const json& call) {
  const std::string op = call.at("op");
  if (op == "mtu") return {{"ok", kcp.set_mtu(call.at("value"))}};
  if (op == "send") return {{"ok", kcp.send(from_hex(call.at("data")))}};
  if (op == "input") return {{"result", static_cast<int>(kcp.input(from_hex(call.at("data"))))}};
  if (op == "update" || op == "flush") return {{"out", flush(kcp, call)}};
  if (op == "check") return {{"next", kcp.check(call.at("now"))}};
  if (op == "state")
    return {{"waiting", kcp.waiting()},
            {"rto", kcp.rto()},
            {"srtt", kcp.srtt()},
            {"cwnd", kcp.cwnd()},
            {"dead", kcp.dead()}};
  if (op == "recv") {
    const auto message = kcp.receive();
    return {{"data", message ? json(to_hex(*message)) : json()}};
  }
  if (op == "create") {
    kcp = create(call);
  } else if (op == "nodelay") {
    kcp.set_nodelay(call.at("args").at(0), call["args"].at(1), call["args"].at(2),
                    call["args"].at(3));
  } else if (op == "window") {
    kcp.set_windows(call.at("send"), call.at("receive"));
  } else if (op == "set") {
    set(kcp, call.at("name"), call.at("value"));
  } else {
    throw std::runtime_error("unknown op " + op);
  }
  return json::object();
}

/// Returns the exit status.
int replay(const std::string& path) {
  std::size_t number = 0;
  try {
    std::ifstream file(path);
    Kcp kcp(0);
    for (std::string line; std::getline(file, line);) {
      ++number;
      if (line.find_first_not_of(" \r") == std::string::npos) continue;
      const json call = json::parse(line);
      const json answer = perform(kcp, call);
      for (const auto& [field, value] : answer.items()) {
        if (call.at(field) == value) continue;
        fmt::print("{}: line {}: {} gave another \"{}\"\n  expected {}\n  got      {}\n", path,
                   number, call["op"].get<std::string>(), field, call[field].dump(), value.dump());
        return 1;
      }
    }
    if (number == 0) throw std::runtime_error("cannot be read, or is empty");
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: line {}: {}\n", path, number, error.what());
    return 2;
  }
  fmt::print("{}: {} calls agree\n", path, number);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> paths(argv + 1, argv + argc);
  if (paths.empty() || paths[0] == "--help") {
    std::fputs(
        "Usage: kcp-replay FILE...\nReplays KCP transcripts. Exits 1 at the first difference, and "
        "2 on bad input.\n",
        paths.empty() ? stderr : stdout);
    return paths.empty() ? 2 : 0;
  }
  for (const std::string& path : paths) {
    if (const int status = replay(path); status != 0) return status;
  }
  return 0;
}
