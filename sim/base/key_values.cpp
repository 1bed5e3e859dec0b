// How a `Value` notes what the searches are to try for its key.
#include "squall/sim/base/keys.hpp"

namespace squall::sim {

KeyValues* Value::noted_values() const {
  if (describing() || reading_->key_values == nullptr) return nullptr;
  std::vector<KeyValues>& all = *reading_->key_values;
  const auto found = std::ranges::find(all, path_, &KeyValues::path);
  return found == all.end() ? &all.emplace_back(KeyValues{path_}) : &*found;
}

Value Value::remedy(const char* words) const {
  if (KeyValues* const noted = noted_values()) noted->remedy = words;
  return *this;
}

Value Value::edges(Literals values) const {
  if (KeyValues* const noted = noted_values()) {
    for (const Literal& value : values) noted->edges.push_back(value.json);
  }
  return *this;
}

Value Value::worth_trying(Literals values, Along along) const {
  if (KeyValues* const noted = noted_values()) {
    std::vector<reports::Setting> others;
    for (const auto& [path, value] : along) others.push_back({path, value.json});
    for (const Literal& value : values) noted->worth_trying.push_back({value.json, others});
  }
  return *this;
}

Value Value::worth_combining(Literals values) const {
  if (KeyValues* const noted = noted_values()) {
    for (const Literal& value : values) noted->worth_combining.push_back({value.json});
  }
  return *this;
}

}  // namespace squall::sim
