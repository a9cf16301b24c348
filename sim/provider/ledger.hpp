#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "impl/ports/payments.hpp"
#include "impl/ports/time.hpp"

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
  // 409 while the first call runs, or 400 for changed parameters. A key a day old is forgotten.
  std::optional<impl::ProviderReply> claim_key(const impl::ProviderCall& call,
                                               impl::Instant now = {});
  // Ends that call. Its reply is saved, a 500 too, unless it failed validation.
  void save_reply(const impl::ProviderCall& call, const impl::ProviderReply& reply);

  // A new object's id is made from `fresh`. If `slow`, a good card leaves its payment processing.
  Effect apply(const impl::ProviderCall& call, std::uint64_t fresh, bool slow = false);

  bool would_charge(const impl::ProviderCall& call) const;
  // Says whose payment it is, if that is not known yet.
  void link(const std::string& payment, impl::BookingId booking);
  // Takes the money of a payment that was left processing.
  const impl::Payment& complete(const std::string& payment);
  // The money of a refund that has failed can be refunded again.
  const impl::Refund& set_status(const impl::Refund& refund, impl::RefundStatus status);
  // Whether this call is for a refund so small that the payment has room for it twice.
  bool could_refund_twice(const impl::ProviderCall& call) const;
  // The buyer's bank takes the payment back, and from then on it cannot be refunded.
  void dispute(const std::string& payment);

  // Books another shop's payment on the same account, under an id made from `fresh`.
  const impl::Payment& add_foreign(impl::Payment payment, std::uint64_t fresh);
  bool is_foreign(const std::string& payment) const;

  const impl::Payment* find(const std::string& payment) const;
  std::vector<impl::Refund> refunds() const;
  // Of every payment and refund.
  std::vector<std::string> ids() const;
  std::uint64_t state_hash() const;

 private:
  struct Account {
    impl::Payment payment;
    std::vector<impl::Refund> refunds;  // Newest first.
    bool foreign = false;
    bool disputed = false;
  };
  struct Keyed {
    impl::ProviderCall call;
    std::optional<impl::ProviderReply> reply;
    impl::Instant first_used;
  };

  Effect create(const impl::ProviderCall& call, std::uint64_t fresh);
  static Effect confirm(impl::Payment& payment, const std::string& method, bool slow);
  static Effect update(impl::Payment& payment, impl::Money amount);
  static Effect capture(impl::Payment& payment, impl::Money amount);
  static Effect cancel(impl::Payment& payment);
  static Effect refund(Account& account, const impl::ProviderCall& call, std::uint64_t fresh);

  std::map<std::string, Account> accounts_;
  std::map<std::string, Keyed> keys_;
};

}  // namespace lastseat::sim
