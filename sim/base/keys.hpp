// A scenario's keys are declared once, by functions that call `Keys` and `Value`. Run on a
// document, such a function reads it and words the errors; run on none, it writes the JSON Schema,
// from which `--set`, sweeps and the reference page take what they need.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "squall/core/basics.hpp"
#include "squall/sim/base/document.hpp"
#include "squall/sim/base/key_values.hpp"

namespace squall::sim {

/// What reading needs beyond the document.
struct Reading {
  std::filesystem::path directory{};  ///< Paths are relative to this.
  bool open_files = true;
  /// The files of numbers that have been read, which all sweep points share.
  std::map<std::filesystem::path, std::shared_ptr<const std::vector<std::uint32_t>>> traces{};
  std::set<std::string> absolute_paths{};  ///< Those that have been read, as they were written.
  /// Names the objects where a misplaced key belongs, if any.
  std::string (*homes_of)(const std::string& key) = nullptr;
  std::vector<KeyValues>* key_values = nullptr;  ///< Where those are noted, if anywhere.
};

inline constexpr Duration longest_duration = 24h;

class Keys;

/// One place in a document. Each method reads it into `out` if it is there, and rewrites it in its
/// usual spelling. When describing, each adds one form that the value may take.
class Value {
 public:
  static Value to_read(Json& document, Reading& reading, std::string path = "");
  static Value to_describe(Json& schema, Json& definitions);

  /// Whether there is something to read.
  explicit operator bool() const { return reading_ != nullptr && json_ != nullptr; }
  [[nodiscard]] bool describing() const { return reading_ == nullptr; }
  /// For a value with several forms. When describing, all of these hold.
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_scalar() const;
  /// Text that is not a number in quotes, with or without a unit.
  [[nodiscard]] bool is_word() const;

  void flag(bool& out) const;
  template <std::integral T>
  void integer(T& out, std::int64_t min, std::int64_t max) const {
    out = static_cast<T>(read_integer(static_cast<std::int64_t>(out), min, max));
  }
  void number(double& out, double min, double max) const;
  void share(double& out) const;
  void duration(Duration& out, Duration min = 0ns, Duration max = longest_duration) const;
  void bit_rate(std::uint64_t& out) const;
  void text(std::string& out) const;
  /// Text that something is called by, without the spaces around it.
  void name(std::string& out) const;
  void path(std::filesystem::path& out) const;
  /// `names` are in the order of the values of `out`, counted from 0.
  template <class T>
  void choice(T& out, const std::vector<std::string>& names) const {
    out = static_cast<T>(read_choice(static_cast<std::size_t>(out), names));
  }
  /// An object that is declared in several places has a `name`, and is described once.
  void object(const std::function<void(Keys&)>& declare, const std::string& name = "") const;
  void list(std::size_t min, std::size_t max,
            const std::function<void(const Value&)>& declare) const;
  /// An object whose keys are the user's. `schema` is that of its values.
  void dictionary(const char* schema) const;
  /// A value that the caller reads itself.
  void custom(const char* schema) const;

  using Literals = std::initializer_list<Literal>;
  using Along = std::initializer_list<std::pair<const char*, Literal>>;
  // NOLINTBEGIN(*-use-nodiscard): each gives the value only so that calls can be chained.
  /// What setting it does, in plain words, with {} for the value. Words for one value alone come
  /// first, as in "true=sending at once|waiting for the tick".
  Value remedy(const char* words) const;
  /// Values at which something may break, for `hunt`.
  Value edges(Literals values) const;
  /// Values that may do better, for `tune` and `explain`. The keys `along` are set with them.
  Value worth_trying(Literals values, Along along = {}) const;
  /// The same, and `tune` starts from every combination of such keys' values.
  Value worth_combining(Literals values) const;
  // NOLINTEND(*-use-nodiscard)

  /// Reads into `out` by `read`, if the value is there.
  template <class T, class Read>
  void into(std::optional<T>& out, Read read) const {
    T value{};
    std::invoke(read, *this, value);
    if (*this) out = value;
  }

  [[nodiscard]] Value member(const std::string& key) const;
  [[nodiscard]] const std::string& place() const { return path_; }
  [[nodiscard]] Json& json() const { return *json_; }
  [[nodiscard]] Reading& reading() const { return *reading_; }
  [[noreturn]] void fail(const std::string& cause) const;
  /// Fails, if there is a value and `holds` is false.
  void require(bool holds, std::string_view cause) const;

 private:
  friend class Keys;
  Value(Json* json, Reading* reading, Json* definitions, std::string path)
      : json_(json), reading_(reading), definitions_(definitions), path_(std::move(path)) {}
  [[nodiscard]] std::int64_t read_integer(std::int64_t usual, std::int64_t min,
                                          std::int64_t max) const;
  [[nodiscard]] std::size_t read_choice(std::size_t usual,
                                        const std::vector<std::string>& names) const;
  void add_form(Json form, const Json& usual) const;
  [[nodiscard]] KeyValues* noted_values() const;

  Json* json_;  ///< The value; or, when describing, its schema.
  Reading* reading_;
  Json* definitions_;
  std::string path_;
  bool shows_default_ = false;
};

/// While it lives, the values that keys give for the searches go to `into`, or nowhere.
class NotingValues {
 public:
  NotingValues(const Value& value, std::vector<KeyValues>* into)
      : reading_(value ? &value.reading() : nullptr),
        before_(value ? std::exchange(reading_->key_values, into) : nullptr) {}
  NotingValues(const NotingValues&) = delete;
  NotingValues& operator=(const NotingValues&) = delete;
  ~NotingValues() {
    if (reading_ != nullptr) reading_->key_values = before_;
  }

 private:
  Reading* reading_;
  std::vector<KeyValues>* before_;
};

/// The keys of one object. Any that is not asked for is refused.
class Keys {
 public:
  /// A key whose default is what its `out` holds.
  Value usual(const char* key, const char* help);
  /// A key with no default, or with one that `help` gives.
  Value optional(const char* key, const char* help);
  Value required(const char* key, const char* help);
  [[nodiscard]] bool is_declared(std::string_view key) const;
  /// Refuses unknown and missing keys now, so that checks across keys can trust them.
  void finish() const;
  [[nodiscard]] const Value& whole() const { return whole_; }

 private:
  friend class Value;
  explicit Keys(Value whole) : whole_(std::move(whole)) {}

  Value whole_;
  std::vector<const char*> known_;
  const char* missing_ = nullptr;
  const char* missing_help_ = nullptr;
};

}  // namespace squall::sim
