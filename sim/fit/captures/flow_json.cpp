#include <cmath>
#include <nlohmann/json.hpp>

#include "squall/sim/fit/captures/capture.hpp"

namespace squall::sim {
namespace {

Json whole_if_possible(double value) {
  return std::floor(value) == value ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json fitted_size(const Flow& flow) {
  if (flow.min_size == flow.max_size) return flow.min_size;
  if (flow.size_classes.size() < 2) return {{"min", flow.min_size}, {"max", flow.max_size}};
  Json classes = Json::array();
  for (const auto& [min, max, weight] : flow.size_classes)
    classes.push_back({{"weight", whole_if_possible(weight)}, {"min", min}, {"max", max}});
  return classes;
}

Json fitted_flow(const Flow& flow) {
  Json keys{{"name", flow.name},
            {"from", flow.direction == up ? "client" : "server"},
            {"rate", whole_if_possible(flow.rate)},
            {"arrival", flow.is_poisson() ? "poisson" : "periodic"}};
  if (flow.burst != 1) keys["burst"] = whole_if_possible(flow.burst);
  keys["size"] = fitted_size(flow);
  return keys;
}

}  // namespace

Json flows_of(const Capture& capture) {
  Json flows = Json::array();
  for (const CapturedWay& way : capture.ways)
    for (const Flow& flow : way.flows) flows.push_back(fitted_flow(flow));
  return flows;
}

}  // namespace squall::sim
