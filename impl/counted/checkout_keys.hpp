#pragma once

#include <string>

#include "impl/counted/locked_counter.hpp"

namespace lastseat::impl {

// The Redis key of one checkout. A user's name may hold any character, so its length is given.
std::string checkout_key(const std::string& user, const std::string& hold_key);

// The locked counter, with a Redis key for each checkout that lasts as long as its hold. A buyer
// who asks again is sent straight to their booking. The key is only a hint: the database checks
// what it says, and answers alone when it is missing or Redis is down.
class CounterWithKeys : public LockedCounter {
 public:
  using LockedCounter::LockedCounter;

  void declare(Needs& needs) const override;
  Task<Response> hold(Context context, Hold hold) const override;

 protected:
  Task<Booked> place(Context context, const Hold& hold) const override;
};

}  // namespace lastseat::impl
