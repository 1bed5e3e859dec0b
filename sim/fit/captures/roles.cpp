#include "squall/sim/fit/captures/roles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace squall::sim::captures {
namespace {

/// Linux's ephemeral ports start here, and those of other systems above.
constexpr std::uint16_t first_ephemeral_port = 32768;

using Signs = std::vector<std::string_view>;

/// No one sign is enough: a server in a cloud has a private address, a console has many peers, and
/// a NAT may give a client any port.
Signs signs_of_server(const Endpoint& end, const Endpoint& other, const Survey& survey) {
  Signs signs;
  if (!is_private(end.host) && is_private(other.host)) signs.emplace_back("has the public address");
  if (end.port < first_ephemeral_port && other.port >= first_ephemeral_port)
    signs.emplace_back("has the port that is not ephemeral");
  if (survey.peers_of(end) > survey.peers_of(other)) signs.emplace_back("has more peers");
  return signs;
}

std::pair<std::size_t, Signs> find_server(const Conversation& conversation, const Survey& survey,
                                          std::optional<std::uint16_t> port) {
  const auto& [first, second] = conversation.ends;
  if (port && first.port != second.port)
    return {first.port == port ? 0U : 1U, {"has the port that was given"}};
  const std::array signs{signs_of_server(first, second, survey),
                         signs_of_server(second, first, survey)};
  if (signs[0].size() == signs[1].size())
    return {1 - conversation.opener, {"did not speak first, which is weak evidence"}};
  const std::size_t server = signs[0].size() > signs[1].size() ? 0 : 1;
  return {server, signs[server]};
}

}  // namespace

Roles assign_roles(const Conversation& conversation, const Survey& survey,
                   std::optional<std::uint16_t> port) {
  const auto [index, signs] = find_server(conversation, survey, port);
  const Endpoint& server = conversation.ends[index];
  const Endpoint& client = conversation.ends[1 - index];
  const std::string remedy = client.port == server.port
                                 ? R"(swap each flow's "from")"
                                 : fmt::format("give --port {}", client.port);
  return {index, fmt::format("{} is taken as the server, as it {}. If it is the client, {}.",
                             to_string(server), fmt::join(signs, " and "), remedy)};
}

}  // namespace squall::sim::captures
