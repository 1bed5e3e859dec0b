#include "squall/sim/plugin/description.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

std::string guest_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// Checks a value, and puts it in its usual spelling.
void read_option_value(const Value& value, const Description::Option& option) {
  const Json usual = Json::parse(option.usual);
  if (bool flag = false; usual.is_boolean()) value.flag(flag);
  if (std::string text; usual.is_string()) value.text(text);
  if (double number = 0; usual.is_number_float()) value.number(number, option.min, option.max);
  if (std::int64_t whole = 0; usual.is_number_integer())
    value.integer(whole, std::llround(std::ceil(option.min)), std::llround(std::floor(option.max)));
}

void read_option(const Value& value, Description::Option& option, std::vector<KeyValues>& all) {
  value.require(!option.name.empty() && std::ranges::all_of(option.name,
                                                            [](unsigned char each) {
                                                              return std::isalnum(each) != 0 ||
                                                                     each == '_' || each == '-';
                                                            }),
                "is not a name of letters, digits, _ and -");
  value.object([&](Keys& keys) {
    const Value usual = keys.required("default", "It is a number, text, or true or false.");
    keys.optional("min", "").number(option.min, -1e15, 1e15);
    keys.optional("max", "").number(option.max, option.min, 1e15);
    const Value at_edges = keys.optional("edges", "");
    const Value to_tune = keys.optional("tune", "");
    keys.finish();
    usual.require(usual.is_scalar() && !usual.json().is_null(),
                  "is not a number, text, or true or false");
    option.usual = usual.json().dump();
    const auto read = [&](const Value& each) { read_option_value(each, option); };
    read(usual);
    at_edges.list(1, 256, read);
    to_tune.list(1, 256, read);
    if (!at_edges && !to_tune) return;
    KeyValues& values = all.emplace_back(KeyValues{"options." + option.name});
    for (const Json& each : (at_edges ? at_edges : to_tune).json())
      values.edges.push_back(each.dump());
    Json tried = (to_tune ? to_tune : at_edges).json();
    // Where the edges are all there is to try, the default may well beat them.
    if (!to_tune && std::ranges::count(tried, usual.json()) == 0) tried.push_back(usual.json());
    for (const Json& each : tried) values.worth_combining.push_back({each.dump()});
  });
}

void read_command(const Value& value, std::vector<Command::Kind>& commands) {
  std::vector<std::string> names(guest_commands.size());
  std::ranges::transform(guest_commands, names.begin(),
                         [](Command::Kind kind) { return command_type(kind).name; });
  std::size_t chosen = 0;
  value.choice(chosen, names);
  commands.push_back(guest_commands.at(chosen));
}

}  // namespace

Description::Description(std::string_view json) {
  blaming("its description", [&] {
    Json document = parse_document(json);
    fold_keys(document);
    Reading reading;
    Value::to_read(document, reading).object([&](Keys& keys) {
      const Value options = keys.optional("options", "");
      options.dictionary("{}");
      const Json declared = options ? options.json() : Json::object();
      for (const auto& option : declared.items())
        read_option(options.member(option.key()), options_.emplace_back(Option{option.key()}),
                    key_values_);
      keys.optional("channels", "").integer(channels_, 1, 65536);
      keys.optional("commands", "").list(0, guest_commands.size(), [&](const Value& each) {
        read_command(each, commands_);
      });
      keys.optional("shared_server", "").flag(shared_server_);
    });
  });
  if (channels_ > 1)
    key_values_.push_back({"channels", {"2", std::to_string(std::min(channels_, 255U))}});
}

GuestOptions Description::complete(const WrittenOptions& written) const {
  std::vector<std::string> names(options_.size());
  std::vector<std::optional<Json>> values(options_.size());
  std::ranges::transform(options_, names.begin(), &Option::name);
  for (const auto& [name, json] : written) {
    Json given = Json::parse(json);
    Reading reading;
    const Value value = Value::to_read(given, reading, join_path("options", name));
    auto known = std::ranges::find(names, name);
    if (known == names.end()) known = std::ranges::find(names, lowercase(name), lowercase);
    if (known == names.end())
      value.fail(names.empty() ? "unknown option; it declares none"
                               : "unknown option" + suggest(name, names));
    const auto index = static_cast<std::size_t>(known - names.begin());
    value.require(!values[index], "this option is given twice");
    read_option_value(value, options_[index]);
    values[index] = std::move(given);
  }
  GuestOptions all;
  for (std::size_t i = 0; i < options_.size(); ++i)
    all.emplace_back(names[i], guest_text(values[i].value_or(Json::parse(options_[i].usual))));
  return all;
}

void Description::apply_to(Protocol& protocol) const {
  if (protocol.channels > channels_)
    throw BadInput(fmt::format("offers {}, but \"channels\" asks for {}",
                               count_of(channels_, "channel"), protocol.channels));
  protocol.shared_server = shared_server_;
  protocol.commands = commands_;
  protocol.search.options = key_values_;
}

}  // namespace squall::sim
