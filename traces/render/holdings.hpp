#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "traces/render/narrator.hpp"

namespace lastseat::traces {

// Tracks who has which locks, money and tickets after each event.
class Holdings {
 public:
  // One line of a panel changes, or goes if its text is empty.
  struct Change {
    std::string_view panel;  // "locks" or "money"
    std::string key;
    std::string text;
  };

  explicit Holdings(const Narrator& narrator) : narrator_(narrator) {}

  // Takes every event, in order.
  std::vector<Change> after(const Event& event);

 private:
  struct Account {
    std::uint64_t charged = 0;  // Unsigned, so that a damaged trace cannot overflow them.
    std::uint64_t refunded = 0;
    std::set<std::int64_t> tickets;
    std::set<std::int64_t> voided;
  };

  struct Locks {
    Actor actor;
    std::set<std::string> rows;
    std::string text;
  };

  std::string holder(const Event& event) const;
  std::vector<Change> row_locks_after(const Event& event);
  std::vector<Change> locks_after_crash(const Event& fault);
  Change account_after(const Event& event);

  const Narrator& narrator_;
  std::map<std::uint64_t, Locks> locked_;      // By task.
  std::map<std::uint32_t, Account> accounts_;  // By buyer.
};

}  // namespace lastseat::traces
