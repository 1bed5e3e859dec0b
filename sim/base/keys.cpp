#include "squall/sim/base/keys.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

Json quantity_form(const std::string& title, const char* units) {
  return {{"title", title},
          {"type", "string"},
          {"pattern", fmt::format(R"(^\s*[0-9.]+\s*({})\s*$)", units)}};
}

/// Reads a string with a unit, and puts it in its usual spelling.
std::optional<double> take_quantity(Json& json, Dimension dimension) {
  const auto quantity =
      json.is_string() ? parse_quantity(json.get_ref<const std::string&>()) : std::nullopt;
  if (!quantity || quantity->dimension != dimension) return std::nullopt;
  json = quantity->spelling;
  return quantity->value;
}

/// The number that a wrongly spelt quantity starts with.
std::string leading_number(const Json& json, const char* fallback) {
  std::string text =
      json.is_string() ? json.get<std::string>().substr(0, 20) : json.dump().substr(0, 20);
  std::ranges::replace(text, ',', '.');
  text.resize(std::min(text.size(), text.find_first_not_of("0123456789.")));
  return text.empty() ? fallback : text;
}

}  // namespace

Value Value::to_read(Json& document, Reading& reading, std::string path) {
  return {&document, &reading, nullptr, std::move(path)};
}
Value Value::to_describe(Json& schema, Json& definitions) {
  return {&schema, nullptr, &definitions, ""};
}

bool Value::is_object() const { return describing() || (*this && json_->is_object()); }
bool Value::is_list() const { return describing() || (*this && json_->is_array()); }
bool Value::is_scalar() const { return describing() || (*this && !json_->is_structured()); }

bool Value::is_word() const {
  return describing() ||
         (*this && json_->is_string() &&
          json_->get_ref<const std::string&>().find_first_of("0123456789") == std::string::npos);
}

void Value::fail(const std::string& cause) const {
  throw BadInput(path_.empty() ? cause : path_ + ": " + cause);
}

void Value::require(bool holds, std::string_view cause) const {
  if (*this && !holds) fail(std::string(cause));
}

Value Value::member(const std::string& key) const {
  const bool present = *this && json_->is_object() && json_->contains(key);
  return {present ? &(*json_)[key] : nullptr, reading_, definitions_, join_path(path_, key)};
}

void Value::add_form(Json form, const Json& usual) const {
  (*json_)["anyOf"].push_back(std::move(form));
  if (shows_default_ && !usual.is_null()) (*json_)["default"] = usual;
}

void Value::flag(bool& out) const {
  if (describing()) add_form({{"type", "boolean"}}, out);
  if (!*this) return;
  if (!json_->is_boolean()) fail(quote(*json_) + " is not true or false, which go without quotes");
  out = *json_;
}

std::int64_t Value::read_integer(std::int64_t usual, std::int64_t min, std::int64_t max) const {
  if (describing()) add_form({{"type", "integer"}, {"minimum", min}, {"maximum", max}}, usual);
  if (!*this) return usual;
  if (!json_->is_number() || std::floor(json_->get<double>()) != json_->get<double>()) {
    fail(fmt::format("{} is not a whole number{}", quote(*json_),
                     json_->is_string() ? "; write one with no quotes or unit" : ""));
  }
  const bool fits = json_->is_number_unsigned() ? json_->get<std::uint64_t>() <= INT64_MAX
                                                : std::abs(json_->get<double>()) < 0x1p63;
  if (!fits || json_->get<std::int64_t>() < min || json_->get<std::int64_t>() > max) {
    fail(fmt::format("{} is outside the limits, {} to {}", quote(*json_), min, max));
  }
  return *json_ = json_->get<std::int64_t>();
}

void Value::number(double& out, double min, double max) const {
  if (describing()) add_form({{"type", "number"}, {"minimum", min}, {"maximum", max}}, out);
  if (!*this) return;
  if (!json_->is_number())
    fail(quote(*json_) + " is not a number; write one with no quotes or unit");
  out = *json_;
  if (out < min || out > max)
    fail(fmt::format("{} is outside the limits, {} to {}", quote(*json_), min, max));
  if (std::floor(out) == out) *json_ = static_cast<std::int64_t>(out);
}

void Value::share(double& out) const {
  if (describing()) {
    add_form({{"title", "share"}, {"type", "number"}, {"minimum", 0}, {"maximum", 1}}, out);
    add_form(quantity_form("share", "%"), {});
  }
  if (!*this) return;
  const auto share =
      json_->is_number() ? json_->get<double>() : take_quantity(*json_, Dimension::share);
  if (!share)
    fail(fmt::format(
        R"({} is not a share; write a fraction with no quotes, or a percentage such as "{}%")",
        quote(*json_), leading_number(*json_, "5")));
  if (json_->is_number() && *share > 1 && *share <= 100)
    fail(fmt::format(R"({0} is more than 1; for {0} percent write "{0}%")", quote(*json_)));
  if (*share < 0 || *share > 1) fail(quote(*json_) + " is outside the limits, 0% to 100%");
  out = *share;
}

void Value::duration(Duration& out, Duration min, Duration max) const {
  if (describing())
    add_form(quantity_form(fmt::format("duration of {} to {}", spell(min), spell(max)),
                           "[nNuUµmM]?[sS]|[mM][iI][nN]|[hH]"),
             out == never ? Json() : Json(spell(out)));
  if (!*this) return;
  const auto nanoseconds = take_quantity(*json_, Dimension::duration);
  if (!nanoseconds) {
    const std::string text = json_->is_string() ? folded(json_->get<std::string>()) : "";
    if (text.ends_with("fps") || text.ends_with("hz"))
      fail(quote(*json_) + R"( is a rate, not a duration; for 60 a second write "16.667ms")");
    fail(fmt::format(
        R"({0} is not a duration, which has a unit (us, ms, s, min or h); write "{1}ms" or "{1}s")",
        quote(*json_), leading_number(*json_, "20")));
  }
  if (*nanoseconds < static_cast<double>(min.count()) ||
      *nanoseconds > static_cast<double>(max.count())) {
    fail(fmt::format("{} is outside the limits, {} to {}", quote(*json_), spell(min), spell(max)));
  }
  out = Duration(std::llround(*nanoseconds));
}

void Value::bit_rate(std::uint64_t& out) const {
  const std::string limits = "1kbit/s to 1000Gbit/s";
  if (describing())
    add_form(quantity_form("bit rate of " + limits, "[kKmMgG]?[bB][iI][tT]/[sS]"), {});
  if (!*this) return;
  const auto rate = take_quantity(*json_, Dimension::bit_rate);
  if (!rate) {
    const std::string written = json_->is_string() ? json_->get<std::string>() : "";
    if (written.ends_with("B/s") || written.ends_with("Bps"))
      fail(quote(*json_) +
           " counts bytes; write eight times that in bit/s, kbit/s, Mbit/s or Gbit/s");
    const std::string text = lowercase(written);
    const std::size_t prefix = text.find_first_not_of("0123456789. ");
    const char letter = prefix == std::string::npos ? 'm' : text[prefix];
    const char* scale = letter == 'g' ? "G" : "M";
    fail(fmt::format(
        R"({} is not a bit rate, which has a unit (bit/s, kbit/s, Mbit/s or Gbit/s); write, say, "{}{}bit/s")",
        quote(*json_), leading_number(*json_, "2"), letter == 'k' ? "k" : scale));
  }
  require(*rate >= 1e3 && *rate <= 1e12, quote(*json_) + " is outside the limits, " + limits);
  out = static_cast<std::uint64_t>(std::llround(*rate));
}

void Value::name(std::string& out) const {
  text(out);
  if (*this) *json_ = out = std::string(trimmed(out));
}

void Value::text(std::string& out) const {
  constexpr std::size_t longest = 1024;
  if (describing()) add_form({{"type", "string"}, {"maxLength", longest}}, {});
  if (!*this) return;
  if (!json_->is_string()) fail(quote(*json_) + " is not text; put it in quotes");
  out = json_->get<std::string>();
  if (out.size() > longest) fail(fmt::format("is longer than the limit of {} bytes", longest));
  require(out.find('\0') == std::string::npos, "has a NUL character");
}

void Value::path(std::filesystem::path& out) const {
  std::string written;
  text(written);
  if (!*this) return;
  out = reading_->directory / written;
  // A result holds the scenario, and must not depend on the machine.
  if (!std::filesystem::path(written).has_root_path()) return;
  reading_->absolute_paths.insert(written);
  *json_ = out.filename().string();
}

std::size_t Value::read_choice(std::size_t usual, const std::vector<std::string>& names) const {
  if (describing()) add_form({{"enum", names}}, usual < names.size() ? Json(names[usual]) : Json());
  if (!*this) return usual;
  const std::string written =
      folded(json_->is_string() ? json_->get<std::string>() : json_->dump());
  const auto found = std::ranges::find(names, written);
  if (found == names.end()) fail(quote(*json_) + " is not known" + suggest(written, names));
  *json_ = *found;
  return static_cast<std::size_t>(found - names.begin());
}

void Value::object(const std::function<void(Keys&)>& declare, const std::string& name) const {
  if (describing()) {
    Json form{{"type", "object"}, {"additionalProperties", false}, {"properties", Json::object()}};
    if (name.empty() || !definitions_->contains(name)) {
      if (!name.empty()) (*definitions_)[name] = nullptr;
      // Values point into these, so they must not move.
      form.get_ref<Json::object_t&>().reserve(max_object_keys);
      form["properties"].get_ref<Json::object_t&>().reserve(max_object_keys);
      Keys keys(to_describe(form, *definitions_));
      declare(keys);
      if (!name.empty()) (*definitions_)[name] = form;
    }
    add_form(name.empty() ? form : Json{{"$ref", "#/$defs/" + name}}, {});
  }
  if (!*this) return;
  if (!json_->is_object()) fail(quote(*json_) + " is not an object, {...}");
  Keys keys(*this);
  declare(keys);
  keys.finish();
  Json in_order = Json::object();
  for (const char* key : keys.known_) {
    if (json_->contains(key)) in_order[key] = std::move((*json_)[key]);
  }
  *json_ = std::move(in_order);
}

void Value::list(std::size_t min, std::size_t max,
                 const std::function<void(const Value&)>& declare) const {
  if (describing()) {
    Json items = Json::object();
    declare(to_describe(items, *definitions_));
    add_form({{"type", "array"}, {"minItems", min}, {"maxItems", max}, {"items", items}}, {});
  }
  if (!*this) return;
  if (!json_->is_array()) fail(quote(*json_) + " is not a list, [...]");
  if (json_->size() < min || json_->size() > max) {
    fail(fmt::format("has {} items; {}", json_->size(),
                     min == max ? fmt::format("it needs {}", min)
                                : fmt::format("the limits are {} to {}", min, max)));
  }
  for (std::size_t i = 0; i < json_->size(); ++i)
    declare(to_read((*json_)[i], *reading_, join_path(path_, std::to_string(i))));
}

void Value::dictionary(const char* schema) const {
  if (describing())
    add_form({{"type", "object"}, {"additionalProperties", Json::parse(schema)}}, {});
  if (*this && !json_->is_object()) fail(quote(*json_) + " is not an object, {...}");
}

void Value::custom(const char* schema) const {
  if (describing()) add_form(Json::parse(schema), {});
}

Value Keys::optional(const char* key, const char* help) {
  known_.push_back(key);
  if (!whole_.describing()) return whole_.member(key);
  return Value::to_describe(whole_.json()["properties"][key] = {{"description", help}},
                            *whole_.definitions_);
}

Value Keys::usual(const char* key, const char* help) {
  Value value = optional(key, help);
  value.shows_default_ = true;
  return value;
}

Value Keys::required(const char* key, const char* help) {
  if (whole_.describing()) whole_.json()["required"].push_back(key);
  Value value = optional(key, help);
  if (!value && missing_ == nullptr) std::tie(missing_, missing_help_) = std::pair(key, help);
  return value;
}

bool Keys::is_declared(std::string_view key) const {
  return std::ranges::find(known_, key) != known_.end();
}

void Keys::finish() const {
  if (!whole_) return;
  for (const auto& item : whole_.json().items()) {
    if (is_declared(item.key())) continue;
    const auto find_homes = whole_.reading().homes_of;
    const std::string homes = find_homes == nullptr ? "" : find_homes(item.key());
    whole_.member(item.key())
        .fail("unknown key" + (homes.empty() ? suggest(item.key(), {known_.begin(), known_.end()})
                                             : " here; it goes in " + homes));
  }
  if (missing_ != nullptr)
    whole_.member(missing_).fail(fmt::format("is missing. {}", missing_help_));
}

}  // namespace squall::sim
