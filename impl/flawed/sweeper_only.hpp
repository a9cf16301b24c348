#pragma once

#include <vector>

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Only a scheduled job frees seats, and each run books the next as its last step. One run that
// dies half-way is the last there will ever be.
class SweeperOnly : public Expiry {
 public:
  std::vector<Migration> migrations() const override {
    return {{"scheduled-jobs-1",
             {"CREATE TABLE scheduled_jobs (name text PRIMARY KEY)",
              "INSERT INTO scheduled_jobs (name) VALUES ('sweep')"}}};
  }

  bool takers_reclaim() const override { return false; }

  void start(Context context) const override {
    context.runtime.every("scheduler", context.parts.job_period,
                          [context] { return run(context); });
  }

 private:
  static Task<void> run(Context context) {
    const Result claimed =
        co_await context.database.run("DELETE FROM scheduled_jobs WHERE name = 'sweep'");
    if (claimed.empty()) co_return;
    co_await context.parts.stock->sweep(context);
    co_await context.database.run("INSERT INTO scheduled_jobs (name) VALUES ('sweep')");
  }
};

}  // namespace lastseat::impl
