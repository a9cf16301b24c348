#pragma once

#include "impl/holds/serializable_hold.hpp"

namespace lastseat::impl {

// An aborted transaction is how SERIALIZABLE settles a race, and this takes it for an outage.
class SerializableOnce : public SerializableHold {
 public:
  Sql opening() const override { return "BEGIN ISOLATION LEVEL SERIALIZABLE"; }
  int attempts() const override { return 1; }
};

// A snapshot stops two writes to one row. It lets through two that each missed the other's row.
class RepeatableReadHold : public SerializableHold {
 public:
  Sql opening() const override { return "BEGIN ISOLATION LEVEL REPEATABLE READ"; }
};

}  // namespace lastseat::impl
