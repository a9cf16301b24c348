#pragma once

#include <vector>

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Whatever goes wrong before it, the database refuses a second ticket for a seat. That buyer is
// refunded.
class UniqueIndexFence : public Fence {
 public:
  std::vector<Migration> migrations() const override {
    return {{"fence-1",
             {"CREATE UNIQUE INDEX one_ticket_per_seat ON tickets (seat_id) "
              "WHERE status <> 'VOID'"}}};
  }
};

}  // namespace lastseat::impl
