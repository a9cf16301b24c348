#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <boost/json/object.hpp>

namespace lastseat::sim {

// A request that Stripe would refuse before it did anything.
class StripeRefusal : public std::runtime_error {
 public:
  StripeRefusal(int http_status, std::string error_code, std::string parameter,
                const std::string& message)
      : std::runtime_error(message),
        status(http_status),
        code(std::move(error_code)),
        param(std::move(parameter)) {}

  int status;
  std::string code;
  std::string param;
};

// A request's parameters, from its query and its form-encoded body. Readers throw StripeRefusal.
class StripeForm {
 public:
  StripeForm(std::string_view query, std::string_view body);

  // Refuses any other parameter by name, rather than pretend to obey it.
  void allow_only(std::initializer_list<std::string_view> names) const;

  bool has(std::string_view name) const { return fields_.contains(name); }
  // Empty if it is absent.
  std::string text(std::string_view name) const;
  std::string required(std::string_view name) const;
  std::int64_t integer(std::string_view name, std::int64_t least, std::int64_t most) const;
  // What is given as metadata[KEY].
  boost::json::object metadata() const;

 private:
  std::map<std::string, std::string, std::less<>> fields_;
};

}  // namespace lastseat::sim
