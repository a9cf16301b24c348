#include "properties/registry.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "properties/monitors/built_in.hpp"

namespace lastseat::properties {
namespace {

struct Registry {
  Registry() {
    using namespace monitors;
    const Property deterministic{
        {.name = "deterministic", .meaning = "A seed run twice gives the same events."}};
    properties = {no_double_sale(),
                  no_double_hold(),
                  no_oversell(),
                  sale_stands(),
                  ticket_once(),
                  paid_before_ticket(),
                  money_once(),
                  owner_only(),
                  hold_lasts(),
                  paid_in_time(),
                  clean_conflict(),
                  refines_model(),
                  all_or_nothing(),
                  no_service_error(),
                  deterministic,
                  buyer_limit(),
                  own_lock_only(),
                  no_deadlock(),
                  short_locks(),
                  fresh_map(),
                  fair_queue(),
                  money_settled(),
                  webhooks_acknowledged(),
                  no_stranded_seat(),
                  drains()};
    for (const Property& property : properties) infos.push_back(property.info);
  }

  std::vector<Property> properties;
  std::vector<PropertyInfo> infos;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

}  // namespace

const std::vector<Property>& registered_properties() { return registry().properties; }

const std::vector<PropertyInfo>& all_properties() { return registry().infos; }

bool is_property(std::string_view name) {
  return std::ranges::find(all_properties(), name, &PropertyInfo::name) != all_properties().end();
}

bool can_judge(std::string_view name, const traces::Terms& terms,
               const std::function<bool(traces::Kind)>& reported) {
  const auto named = [&](const Property& each) { return each.info.name == name; };
  const Property& property = *std::ranges::find_if(registered_properties(), named);
  if (!property.make_monitor) return false;
  const model::Kinds needed = property.make_monitor()->needs(terms);
  for (std::size_t index = 0; index < traces::kind_count; ++index) {
    const auto kind = static_cast<traces::Kind>(index);
    if (needed.contains(kind) && !reported(kind)) return false;
  }
  return true;
}

void add_property(Property property) {
  if (is_property(property.info.name)) {
    throw std::invalid_argument("there is already a property named \"" + property.info.name + '"');
  }
  registry().infos.push_back(property.info);
  registry().properties.push_back(std::move(property));
}

}  // namespace lastseat::properties
