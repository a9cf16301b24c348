#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/sale/shop.hpp"

namespace lastseat::sim {

// Everyone who comes to the sale: the buyers, each created on arrival, and the organiser.
class Crowd {
 public:
  // With no `cast`, all of the scenario's buyers come. Both must outlive the crowd.
  Crowd(const Shop& shop, const std::optional<std::vector<std::uint32_t>>& cast)
      : shop_(shop), cast_(cast) {}

  void start();
  void add(Name name, Task<void> visitor);
  bool gone() const { return present_ == 0; }
  std::uint32_t size() const;

 private:
  Task<void> let_buyers_in();
  Task<void> attend(Task<void> visitor);

  const Shop& shop_;
  const std::optional<std::vector<std::uint32_t>>& cast_;
  std::uint32_t present_ = 0;
};

}  // namespace lastseat::sim
