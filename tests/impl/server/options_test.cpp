#include "impl/server/options.hpp"

#include <cstdlib>
#include <exception>

#include <gmock/gmock.h>

namespace lastseat::impl::live {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Reading options reaches no network, so the hosts named here are never looked up.
class ServerOptionsTest : public testing::Test {
 public:
  ServerOptionsTest() { clear(); }
  ~ServerOptionsTest() override { clear(); }

 protected:
  static void clear() {
    for (const char* name : {"HOLD_STRATEGY", "STRIPE_SECRET_KEY", "REDIS_PASSWORD"})
      unsetenv(name);
  }

  static std::string refusal_of(const ServerFlags& flags) {
    try {
      read_options(flags);
    } catch (const std::exception& refusal) {
      return refusal.what();
    }
    return "accepted";
  }
};

TEST_F(ServerOptionsTest, TheDefaultIsASqliteFileOnLoopback) {
  const ServerOptions options = read_options({});
  EXPECT_EQ(options.host + " " + options.database, "127.0.0.1 lastseat.db");
  EXPECT_THAT(options.warnings, ElementsAre());
}

TEST_F(ServerOptionsTest, AFlawedPartNeedsAFlagButSynchronizedOnlyWarns) {
  setenv("HOLD_STRATEGY", "read-then-write", 1);
  EXPECT_THAT(refusal_of({}), HasSubstr("--allow-flawed"));
  EXPECT_THAT(read_options({.allow_flawed = true}).warnings,
              ElementsAre(HasSubstr("known to be wrong")));
  setenv("HOLD_STRATEGY", "synchronized", 1);
  EXPECT_THAT(read_options({}).warnings, ElementsAre(HasSubstr("one process only")));
}

TEST_F(ServerOptionsTest, ADesignIsRefusedWithoutTheServicesThatItNeeds) {
  EXPECT_THAT(refusal_of({.settings = {"design.hold=redis"}}), HasSubstr("--redis"));
  EXPECT_THAT(refusal_of({.settings = {"design.webhook=outbox"}}), HasSubstr("--broker"));
}

TEST_F(ServerOptionsTest, AProviderElsewhereNeedsTlsAndAKey) {
  EXPECT_THAT(refusal_of({.provider = "http://provider.invalid"}), HasSubstr("use https"));
  EXPECT_THAT(refusal_of({.provider = "https://provider.invalid"}), HasSubstr("STRIPE_SECRET_KEY"));
}

TEST_F(ServerOptionsTest, APasswordComesFromTheEnvironmentAndIsNeverRepeated) {
  setenv("HOLD_STRATEGY", "redis", 1);
  setenv("REDIS_PASSWORD", "hunter2\n", 1);
  EXPECT_EQ(read_options({.redis = "redis://localhost"}).redis->password, "hunter2");
  EXPECT_THAT(read_options({.redis = "redis://:hunter2@localhost"}).warnings,
              ElementsAre(HasSubstr("set REDIS_PASSWORD")));
  EXPECT_THAT(refusal_of({.redis = "redis://:hunter2@localhost:x"}), Not(HasSubstr("hunter2")));
  EXPECT_THAT(refusal_of({.database = "mysql://me:hunter2@localhost"}), Not(HasSubstr("hunter2")));
}

TEST_F(ServerOptionsTest, ABadValueIsNamed) {
  EXPECT_THAT(refusal_of({.port = "65536"}), HasSubstr("--port"));
  EXPECT_THAT(refusal_of({.database = "sqlite::memory:"}), HasSubstr("a file's path"));
  EXPECT_THAT(refusal_of({.demo_seats = "-1"}), HasSubstr("--demo-seats"));
  EXPECT_THAT(refusal_of({.settings = {"design.lock_for=5"}}), HasSubstr("needs a unit"));
  EXPECT_THAT(refusal_of({.settings = {"hold=atomic"}}), HasSubstr("design.KEY=VALUE"));
  setenv("HOLD_STRATEGY", "atomc", 1);
  EXPECT_THAT(refusal_of({}), HasSubstr("atomc"));
}

}  // namespace
}  // namespace lastseat::impl::live
