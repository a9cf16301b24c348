#pragma once

#include <optional>
#include <string>
#include <vector>

#include "impl/crowd/admission.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// First come, first served. Places and admissions are rows with leases on the database's clock, so
// any instance can answer any visitor, and one who vanishes blocks nobody for long. Nothing runs in
// the background: the visitors' own polls admit the next in line.
class WaitingRoom : public Gate {
 public:
  static constexpr std::string_view key = "room";

  explicit WaitingRoom(const Settings& settings) : poll_(settings.get<Duration>("room_poll")) {}

  bool is_waiting_room() const override { return true; }
  std::vector<Migration> migrations() const override;
  Task<void> open(Transaction& tx, const NewEvent& event) const override;
  Task<std::optional<Response>> intercept(Context context, const Request& request) const override;

  // Frees the places of those who were admitted and whose lease is over.
  virtual Task<void> drop_lapsed(Transaction& tx, EventId event, std::int64_t front) const;

 private:
  Task<std::optional<Response>> visit(Context context, EventId event,
                                      const std::string& user) const;
  Duration wait_for(const Room& room, std::int64_t place) const;

  Duration poll_;
};

}  // namespace lastseat::impl
