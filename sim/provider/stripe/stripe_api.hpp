#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "impl/http/http_message.hpp"
#include "sim/provider/stripe/stripe_form.hpp"
#include "sim/provider/stripe/stripe_objects.hpp"

namespace lastseat::sim {

// The simulated provider behind the part of Stripe's HTTP API that checkouts use.
class StripeApi {
 public:
  using HttpRequest = impl::live::HttpRequest;
  using HttpResponse = impl::live::HttpResponse;
  using Caller = std::optional<traces::Event>;

  struct Account {
    std::string webhook_secret;
    // The types that the webhook subscribes to. By default, all but those of a charge's progress.
    std::optional<std::set<std::string, std::less<>>> events;
    // What any Price costs, since the catalogue is made in Stripe's dashboard.
    std::string currency = "usd";
    std::int64_t price = 5000;
    bool trusts_metadata = true;  // A payment's metadata[booking_id] names its booking.
  };

  StripeApi(PaymentProvider& provider, Account account)
      : provider_(provider), account_(std::move(account)), objects_(provider, account_.currency) {}

  // `caller` has the actor, task and call of the request, where the stage can tell them.
  Task<HttpResponse> answer(HttpRequest request, Caller caller = {});
  // The events that tell this news, signed as of now, with another secret if it is forged. They
  // have no target.
  std::vector<HttpRequest> webhook_requests(const impl::Webhook& webhook);

  // A PaymentMethod such as Stripe.js makes of a test card. A payment made with it is `booking`'s.
  std::string tokenize(Name name, std::string_view card, impl::BookingId booking);
  bool has_declined(const std::string& token) const { return declined_.contains(token); }
  // Gives the payment that `text` names, and makes it `booking`'s unless it is another's.
  const impl::Payment* link(std::string_view text, impl::BookingId booking);

  StripeObjects& objects() { return objects_; }
  const StripeObjects& objects() const { return objects_; }
  std::uint64_t calls() const { return calls_; }
  // The latest call that it refused as one that it does not support, in words. Empty if none.
  const std::string& unsupported() const { return unsupported_; }

 private:
  // A call as it is being served.
  struct Call {
    StripeForm form;
    std::string id;  // On the wire, from the path.
    std::string key;
    Caller caller;
  };
  struct Reply {
    int status = 200;  // Zero for silence.
    boost::json::object body;
    bool replayed = false;
  };
  struct KeyUse {
    std::uint64_t parameters = 0;
    Instant first_used;
    std::optional<Reply> reply;  // Of a call that the ledger does not serve.
  };
  struct Card {
    std::string test_card;
    impl::BookingId booking{};
  };
  using Handler = Task<Reply> (StripeApi::*)(const Call&);

  Task<Reply> dispatch(const HttpRequest& request, const Call& call, Handler handler);
  Task<impl::ProviderReply> serve(impl::ProviderCall made, const Call& call);
  Task<Reply> serve_and_render(impl::ProviderCall made, const Call& call);
  Reply render(const impl::ProviderReply& reply);
  boost::json::object existing(const std::string& id, std::string_view parameter = "id");
  impl::ProviderCall about(impl::ProviderCall::Operation operation, const Call& call) const;

  // In payment_routes.cpp.
  Task<Reply> create_payment(const Call& call);
  Task<Reply> retrieve_payment(const Call& call);
  Task<Reply> update_payment(const Call& call);
  Task<Reply> confirm_payment(const Call& call);
  Task<Reply> capture_payment(const Call& call);
  Task<Reply> cancel_payment(const Call& call);
  Task<Reply> pay_on_page(const Call& call);
  Task<Reply> create_refund(const Call& call);
  Task<Reply> confirm(impl::ProviderCall made, std::string method, const Call& call);
  impl::ProviderCall payment_call(const StripeForm& form, std::int64_t amount);
  void check_customer(const StripeForm& form);
  boost::json::object payment_extras(const StripeForm& form);

  // In checkout_routes.cpp.
  Task<Reply> create_session(const Call& call);
  Task<Reply> expire_session(const Call& call);
  Task<Reply> list_line_items(const Call& call);
  Task<void> expire_in_time(std::string payment, Instant deadline);

  // In object_routes.cpp.
  Task<Reply> retrieve(const Call& call);
  Task<Reply> update(const Call& call);
  Task<Reply> list(const Call& call);
  Task<Reply> create_customer(const Call& call);
  Task<Reply> export_history(const Call& call);

  PaymentProvider& provider_;
  Account account_;
  StripeObjects objects_;
  std::map<std::string, KeyUse> keys_;
  std::map<std::string, Card> cards_;  // By token.
  std::set<std::string> declined_;
  std::string unsupported_;
  std::uint64_t calls_ = 0;
  std::uint64_t customers_ = 0;
};

}  // namespace lastseat::sim
