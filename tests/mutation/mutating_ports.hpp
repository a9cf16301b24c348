#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "sim/linked/interposer.hpp"
#include "tests/mutation/answers.hpp"
#include "tests/mutation/mutant.hpp"

namespace lastseat::mutation {

// Applies mutants to all that passes the ports, and notes what passes so that mutants can be made.
class Mutator : public sim::Interposer {
 public:
  struct Use {
    std::string text;
    impl::Site site;
    bool in_transaction = false;
    bool follows_a_lock = false;  // Its transaction had already written or locked something.
    bool has_changed_nothing = false;
  };

  explicit Mutator(Mutants mutants);

  impl::Sql migration(const impl::Sql& statement) override;
  std::shared_ptr<impl::Ports> wrap(impl::Ports& real) override;
  impl::Task<impl::Response> handle(const impl::Service& service, impl::Ports& ports,
                                    impl::Request request) override;

  std::map<std::uint64_t, Use> statements;
  std::map<impl::ProviderCall::Operation, impl::Site> keyed_calls;

 private:
  class Wrapped;

  bool has(Mutant::Kind kind, std::uint64_t target) const;
  impl::Sql rewrite(const impl::Sql& statement);

  Mutants mutants_;
  std::vector<const WrongAnswer*> answers_;
  std::map<std::uint64_t, impl::Sql> rewritten_;
};

bool writes_or_locks(std::string_view sql);

}  // namespace lastseat::mutation
