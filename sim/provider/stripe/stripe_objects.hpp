#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include "impl/wire/stripe.hpp"
#include "sim/provider/payment_provider.hpp"
#include "sim/provider/stripe/id_numbers.hpp"

namespace lastseat::sim {

// Writes the ledger's payments and refunds as Stripe's objects, and keeps what the ledger has no
// use for, such as metadata and customers. A payment's charge and Checkout Session are views of it,
// and their ids differ from its own only in their prefixes.
class StripeObjects {
 public:
  using Object = boost::json::object;

  // `currency` is that of the payments that stray webhooks tell of.
  StripeObjects(PaymentProvider& provider, std::string currency);

  // The ledger's ids follow from the seed. On the wire each has this object's random suffix, so
  // that a service never meets the same id for two things.
  std::string wire_id(std::string_view id) const { return std::string(id) + suffix_; }
  // An id with another suffix matches nothing in the ledger.
  std::string ledger_id(std::string_view wire_id) const;
  // `text` with its ids as the ledger has them, which is the same whenever a seed runs.
  std::string without_suffixes(std::string text) const;
  // Whether `text` has one of its ids.
  bool named_in(std::string_view text) const { return text.find(suffix_) != text.npos; }
  // The first payment that `text` names, as by its client secret or its session's address.
  const impl::Payment* payment_named_in(std::string_view text) const;

  // What is kept of the object with this ledger id, besides what the ledger has.
  Object& kept(const std::string& id);
  bool has_session(const std::string& payment) const;
  // Of the payment with this number in the history. Empty if it is not known.
  std::string_view currency_of(std::uint64_t payment);
  // The one that the payment was given, unless it has been declined.
  std::string payment_method_of(const impl::Payment& payment);

  // Empty if there is none.
  Object find(std::string_view wire_id);
  // Those whose ids have this prefix, newest first.
  std::vector<Object> all(std::string_view prefix);
  // Replaces the id at a path such as "latest_charge.customer" with its object.
  void expand(boost::json::value& value, std::string_view path);

  Object intent(const impl::Payment& payment);
  Object charge(const impl::Payment& payment);
  Object session(const impl::Payment& payment);
  Object refund(const impl::Refund& refund);
  Object error(const impl::ProviderReply& reply);
  // Each event by which Stripe would tell this news.
  std::vector<Object> events(const impl::Webhook& webhook);

  IdNumbers bookings;
  std::string api_version{impl::live::stripe_version};  // The last that the shop has asked for.
  std::string address;                                  // At which the shop last called.

 private:
  Object head(const std::string& id, std::string_view kind);
  const impl::Payment* payment_like(const impl::Payment& stray) const;
  void disguise(const impl::Payment& stray, bool forged);
  std::string page_of(const std::string& id) const { return address + "/pay/" + wire_id(id); }

  PaymentProvider& provider_;
  std::string suffix_;
  std::string currency_;
  std::map<std::string, Object> kept_;
  std::vector<std::string> ids_;  // Oldest first.
};

// "ch_1" for "ch_" and "pi_1".
inline std::string with_prefix(std::string_view prefix, std::string_view id) {
  return std::string(prefix) += id.substr(id.find('_') + 1);
}

boost::json::object list_of(boost::json::array data, std::string_view url, bool has_more = false);

}  // namespace lastseat::sim
