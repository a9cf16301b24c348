#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "impl/ports/payments.hpp"

namespace lastseat::sim {

// Stripe's books: payments, refunds and idempotency keys. A plain object with no clock or faults.
class Ledger {
 public:
  // What a call did. Each change of state is news for a webhook.
  struct Effect {
    impl::ProviderReply reply;
    bool created = false;
    std::optional<impl::Webhook::Type> news;
  };

  // Starts a call with an idempotency key. Gives the reply if the key settles it: the saved one,
  // 409 while the first call runs, or 400 for changed parameters.
  std::optional<impl::ProviderReply> claim_key(const impl::ProviderCall& call);
  // Ends that call. Its reply is saved, a 500 too, unless it failed validation.
  void save_reply(const impl::ProviderCall& call, const impl::ProviderReply& reply);

  // A new object's id is made from `fresh`. If `slow`, a good card leaves its payment processing.
  Effect apply(const impl::ProviderCall& call, std::uint64_t fresh, bool slow = false);

  // Whether this call would take money.
  bool would_charge(const impl::ProviderCall& call) const;
  // Takes the money of a payment that was left processing.
  const impl::Payment& complete(const std::string& payment);
  // Turns a refund that succeeded into one that failed. Its money can be refunded again.
  const impl::Refund& fail(const impl::Refund& refund);

  // Books another shop's payment on the same account, under an id made from `fresh`.
  const impl::Payment& add_foreign(impl::Payment payment, std::uint64_t fresh);
  bool is_foreign(const std::string& payment) const;

  const impl::Payment* find(const std::string& payment) const;
  // Payment by payment.
  std::vector<impl::Refund> refunds() const;
  std::uint64_t state_hash() const;

 private:
  struct Account {
    impl::Payment payment;
    std::vector<impl::Refund> refunds;  // Newest first.
    bool foreign = false;
  };
  struct Keyed {
    impl::ProviderCall call;
    std::optional<impl::ProviderReply> reply;
  };

  Effect create(const impl::ProviderCall& call, std::uint64_t fresh);
  static Effect confirm(impl::Payment& payment, const std::string& method, bool slow);
  static Effect cancel(impl::Payment& payment);
  static Effect refund(Account& account, const impl::ProviderCall& call, std::uint64_t fresh);

  std::map<std::string, Account> accounts_;
  std::map<std::string, Keyed> keys_;
};

}  // namespace lastseat::sim
