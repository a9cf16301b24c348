#include "sim/provider/stripe/stripe_form.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "impl/http/url.hpp"
#include "impl/ports/sql.hpp"
#include "impl/wire/charge_limits.hpp"
#include "impl/wire/text.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::sim {
namespace {

constexpr std::string_view stripe_currencies =
    "aed afn all amd ang aoa ars aud awg azn bam bbd bdt bgn bhd bif bmd bnd bob brl bsd bwp byn "
    "bzd cad cdf chf clp cny cop crc cve czk djf dkk dop dzd egp etb eur fjd fkp gbp gel gip gmd "
    "gnf gtq gyd hkd hnl htg huf idr ils inr isk jmd jod jpy kes kgs khr kmf krw kwd kyd kzt lak "
    "lbp lkr lrd lsl mad mdl mga mkd mmk mnt mop mur mvr mwk mxn myr mzn nad ngn nio nok npr nzd "
    "omr pab pen pgk php pkr pln pyg qar ron rsd rub rwf sar sbd scr sek sgd shp sle sos srd std "
    "szl thb tjs tnd top try ttd twd tzs uah ugx usd uyu uzs vnd vuv wst xaf xcd xcg xof xpf yer "
    "zar zmw";

bool is_listed(std::string_view word, std::string_view list) {
  return !word.empty() && word.find(' ') == word.npos &&
         fmt::format(" {} ", list).find(fmt::format(" {} ", word)) != std::string::npos;
}

}  // namespace

StripeForm::StripeForm(std::string_view query, std::string_view body) {
  if (body.starts_with('{')) {
    throw StripeRefusal(400, "parameter_unknown", "", "The body must be form-encoded, not JSON.");
  }
  for (const auto& [name, value] : impl::live::parse_form(fmt::format("{}&{}", query, body))) {
    if (!impl::live::is_utf8(name) || !impl::live::is_utf8(value))
      throw StripeRefusal(400, "parameter_invalid_string", "", "A parameter is not UTF-8 text.");
    // Some libraries number the items of a list, and some do not.
    const std::string stem = name.substr(0, name.size() - 2);
    fields_[name.ends_with("[]") ? fmt::format("{}[{}]", stem, texts(stem).size()) : name] = value;
  }
}

void StripeForm::allow_only(std::initializer_list<std::string_view> names) const {
  for (const auto& [field, value] : fields_) {
    const std::string name = field.substr(0, field.find('['));
    const auto lists_it = [&](std::string_view list) { return is_listed(name, list); };
    if (name == "expand" || std::ranges::any_of(names, lists_it)) continue;
    throw StripeRefusal(
        400, "parameter_unknown", name,
        fmt::format("lastseat's provider does not support the parameter {} here.", name), true);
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

StripeForm StripeForm::part(std::string_view name) const {
  const std::string prefix = fmt::format("{}[", name);
  StripeForm part("", "");
  for (auto field = fields_.lower_bound(prefix);
       field != fields_.end() && field->first.starts_with(prefix); ++field) {
    std::string inner = field->first.substr(prefix.size());
    inner.erase(std::min(inner.find(']'), inner.size()), 1);
    part.fields_[inner] = field->second;
  }
  return part;
}

std::uint64_t StripeForm::hash() const {
  std::uint64_t hash = 0;
  for (const auto& [name, value] : fields_)
    hash = traces::hash_of(hash, impl::text_hash(name), impl::text_hash(value));
  return hash;
}

bool StripeForm::flag(std::string_view name) const {
  const std::string word = absl::AsciiStrToLower(text(name));
  if (word.empty() || word == "true" || word == "false") return word == "true";
  throw StripeRefusal(400, "", std::string(name), fmt::format("{} must be true or false.", name));
}

std::string StripeForm::one_of(std::string_view name,
                               std::initializer_list<std::string_view> words) const {
  std::string word = text(name);
  if (word.empty() || std::ranges::count(words, word) > 0) return word;
  throw StripeRefusal(400, "", std::string(name),
                      fmt::format("{} must be one of {}.", name, fmt::join(words, ", ")));
}

std::vector<std::string> StripeForm::texts(std::string_view name) const {
  std::vector<std::string> items;
  const StripeForm list = part(name);
  items.reserve(list.fields_.size());
  for (const auto& [index, value] : list.fields_) items.push_back(value);
  return items;
}

boost::json::object StripeForm::members(std::string_view names) const {
  boost::json::object members;
  for (const auto& [name, value] : fields_) {
    if (is_listed(name, names))
      members[name] = value.empty() ? boost::json::value() : value.c_str();
  }
  return members;
}

std::string StripeForm::currency_for(std::string_view name, std::int64_t amount,
                                     std::string_view otherwise) const {
  std::string currency = has(name) || otherwise.empty() ? absl::AsciiStrToLower(required(name))
                                                        : std::string(otherwise);
  if (!is_listed(currency, stripe_currencies))
    throw StripeRefusal(400, "", std::string(name), "Stripe has no such currency.");
  const std::int64_t least = number(impl::live::smallest_charge(currency));
  const std::int64_t most = number(impl::live::largest_charge);
  if (amount < least || amount > most) {
    throw StripeRefusal(400, amount < least ? "amount_too_small" : "amount_too_large", "amount",
                        fmt::format("The amount must be from {} to {}.", least, most));
  }
  return currency;
}

void StripeForm::update_metadata(boost::json::object& object) const {
  boost::json::value& slot = object["metadata"];
  boost::json::object& metadata =
      slot.is_object() && !has("metadata") ? slot.as_object() : slot.emplace_object();
  // The limits count characters, and not bytes.
  const auto length = [](std::string_view words) {
    return std::ranges::count_if(words, [](char byte) { return (byte & 0xc0) != 0x80; });
  };
  const StripeForm given = part("metadata");
  for (const auto& [key, value] : given.fields_) {
    value.empty() ? void(metadata.erase(key)) : void(metadata[key] = value);
    if (length(key) > 40 || length(value) > 500 || metadata.size() > 50) {
      throw StripeRefusal(400, "", "metadata",
                          "Metadata may have 50 keys of 40 characters, with values of 500.");
    }
  }
}

}  // namespace lastseat::sim
