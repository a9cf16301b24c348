#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "impl/wire/text.hpp"

namespace lastseat::sim {

// A history numbers bookings and tickets, whatever a service calls them. An id that is a number
// keeps it, so that a story matches the service's own logs.
class IdNumbers {
 public:
  std::int64_t number_of(const std::string& id) {
    const auto [entry, is_new] = numbers_.try_emplace(id, impl::live::parse_digits(id).value_or(0));
    std::int64_t& number = entry->second;
    while (is_new && (number == 0 || !ids_.try_emplace(number, id).second)) number = ++latest_;
    return number;
  }
  std::string id_of(std::int64_t number) const {
    const auto found = ids_.find(number);
    return found == ids_.end() ? std::to_string(number) : found->second;
  }

 private:
  std::map<std::string, std::int64_t> numbers_;
  std::map<std::int64_t, std::string> ids_;
  std::int64_t latest_ = 0;
};

}  // namespace lastseat::sim
