#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/json/object.hpp>

namespace lastseat::sim {

// A request that Stripe would refuse before it did anything.
class StripeRefusal : public std::runtime_error {
 public:
  StripeRefusal(int http_status, std::string error_code, std::string parameter,
                const std::string& message, bool only_here = false)
      : std::runtime_error(message),
        status(http_status),
        code(std::move(error_code)),
        param(std::move(parameter)),
        unsupported(only_here) {}

  int status;
  std::string code;
  std::string param;
  bool unsupported;  // Stripe itself might have accepted it.
};

// A request's parameters, from its query and its form-encoded body. Readers throw StripeRefusal.
class StripeForm {
 public:
  StripeForm(std::string_view query, std::string_view body);

  // Refuses any other parameter by name, rather than pretend to obey it. Each of `names` lists
  // some, with spaces between. `expand` is always allowed.
  void allow_only(std::initializer_list<std::string_view> names) const;
  // The parameters inside one, as "b" for "a[b]".
  StripeForm part(std::string_view name) const;
  bool empty() const { return fields_.empty(); }
  std::uint64_t hash() const;

  bool has(std::string_view name) const { return fields_.contains(name); }
  // Empty if it is absent.
  std::string text(std::string_view name) const;
  std::string required(std::string_view name) const;
  std::int64_t integer(std::string_view name, std::int64_t least, std::int64_t most) const;
  bool flag(std::string_view name) const;
  // Empty if it is absent.
  std::string one_of(std::string_view name, std::initializer_list<std::string_view> words) const;
  // The items of a list.
  std::vector<std::string> texts(std::string_view name) const;
  // Those of `names` that are given. An empty one is null.
  boost::json::object members(std::string_view names) const;
  // A currency in which Stripe would charge `amount`.
  std::string currency_for(std::string_view name, std::int64_t amount,
                           std::string_view otherwise = "") const;
  // Applies metadata[KEY] to the object's own. An empty value removes its key.
  void update_metadata(boost::json::object& object) const;

 private:
  std::map<std::string, std::string, std::less<>> fields_;
};

}  // namespace lastseat::sim
