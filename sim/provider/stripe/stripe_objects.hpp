#pragma once

#include <map>
#include <string>
#include <string_view>

#include <boost/json/object.hpp>

#include "impl/ports/payments.hpp"
#include "sim/stage/stage.hpp"

namespace lastseat::sim {

// Writes the ledger's payments and refunds as Stripe's JSON, and keeps what the ledger has no use
// for, such as currencies and metadata. Such extras travel through a call as JSON in `reference`,
// which also lets the ledger notice when a key is reused with other parameters.
class StripeObjects {
 public:
  StripeObjects(Stage& stage, std::string stray_currency);

  // The ledger's ids follow from the seed. On the wire each has this object's random suffix, so
  // that a service never meets the same id for two things.
  std::string wire_id(std::string_view id) const { return std::string(id) + suffix_; }
  // An id with another suffix matches nothing in the ledger.
  std::string ledger_id(std::string_view wire_id) const;

  // `text` with its ids as the ledger has them, which is the same whenever a seed runs.
  std::string without_suffixes(std::string text) const;
  // Whether `text` has one of its ids.
  bool named_in(std::string_view text) const { return text.find(suffix_) != text.npos; }

  // Of the payment with this number in the history. Empty if it is not known.
  std::string_view currency_of(std::uint64_t payment) const;
  void keep_extras(const impl::Payment& payment, std::string_view reference);
  // The one that the payment was created with, unless it has been declined.
  std::string payment_method_of(const impl::Payment& payment) const;

  // When it was first asked about.
  impl::Instant created(const std::string& id);

  boost::json::object intent(const impl::Payment& payment);
  boost::json::object refund(const impl::Refund& refund);
  boost::json::object event(const impl::Webhook& webhook);
  boost::json::object error(const impl::ProviderReply& reply);

 private:
  boost::json::object head(const std::string& id, std::string_view kind);
  boost::json::object extras_of(const std::string& payment) const;

  Stage& stage_;
  std::string suffix_;
  std::string stray_currency_;
  std::map<std::uint64_t, boost::json::object> extras_;  // By id_number.
  std::map<std::string, impl::Instant> created_;
};

}  // namespace lastseat::sim
