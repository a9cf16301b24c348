#include "sim/provider/stripe/stripe_form.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "impl/http/url.hpp"
#include "impl/wire/text.hpp"

namespace lastseat::sim {

StripeForm::StripeForm(std::string_view query, std::string_view body) {
  if (body.starts_with('{')) {
    throw StripeRefusal(400, "parameter_unknown", "", "The body must be form-encoded, not JSON.");
  }
  for (const auto& [name, value] : impl::live::parse_form(fmt::format("{}&{}", query, body))) {
    if (!impl::live::is_utf8(name) || !impl::live::is_utf8(value))
      throw StripeRefusal(400, "parameter_invalid_string", "", "A parameter is not UTF-8 text.");
    fields_[name] = value;
  }
}

void StripeForm::allow_only(std::initializer_list<std::string_view> names) const {
  for (const auto& [field, value] : fields_) {
    const std::string name = field.substr(0, field.find('['));
    if (std::ranges::find(names, name) != names.end()) continue;
    throw StripeRefusal(
        400, "parameter_unknown", name,
        fmt::format("lastseat's provider does not support the parameter {} here.", name));
  }
}

std::string StripeForm::text(std::string_view name) const {
  const auto field = fields_.find(name);
  return field == fields_.end() ? "" : field->second;
}

std::string StripeForm::required(std::string_view name) const {
  std::string value = text(name);
  if (value.empty()) {
    throw StripeRefusal(400, "parameter_missing", std::string(name),
                        fmt::format("The parameter {} is missing.", name));
  }
  return value;
}

std::int64_t StripeForm::integer(std::string_view name, std::int64_t least,
                                 std::int64_t most) const {
  const std::optional<std::int64_t> value = impl::live::parse_digits(required(name));
  if (!value || *value < least || *value > most) {
    throw StripeRefusal(
        400, "parameter_invalid_integer", std::string(name),
        fmt::format("The parameter {} must be a whole number from {} to {}.", name, least, most));
  }
  return *value;
}

boost::json::object StripeForm::metadata() const {
  constexpr std::string_view prefix = "metadata[";
  boost::json::object metadata;
  for (const auto& [field, value] : fields_) {
    if (!field.starts_with(prefix) || !field.ends_with(']') || value.empty()) continue;
    metadata[field.substr(prefix.size(), field.size() - prefix.size() - 1)] = value;
  }
  return metadata;
}

}  // namespace lastseat::sim
