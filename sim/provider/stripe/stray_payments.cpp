#include <regex>

#include "sim/provider/stripe/stripe_objects.hpp"

namespace lastseat::sim {
namespace {

// Such as "42" or "order-42". Two shops can come to the same one, as they cannot to a UUID.
bool is_serial(const std::string& id) {
  static const std::regex serial("[^0-9]{0,16}[0-9]{1,9}");
  return std::regex_match(id, serial);
}

}  // namespace

// The booking's own if it has one, or else any that is known to be a booking's.
const impl::Payment* StripeObjects::payment_like(const impl::Payment& stray) const {
  const impl::Payment* found = nullptr;
  for (const std::string& id : provider_.ledger().ids()) {
    const impl::Payment* const own = provider_.ledger().find(id);
    if (own == nullptr || own->booking == impl::BookingId{} || provider_.ledger().is_foreign(id))
      continue;
    if (found == nullptr || own->booking == stray.booking) found = own;
  }
  return found;
}

// A stray payment names its booking as the shop's own payments do. It has none of their other
// marks, since a shop may rightly tell its own by those. A forger knows even a booking's UUID.
void StripeObjects::disguise(const impl::Payment& stray, bool forged) {
  const std::string booking = bookings.id_of(number(stray.booking));
  const impl::Payment* const own = payment_like(stray);
  if (own == nullptr) {
    if (forged || is_serial(booking)) kept(stray.id)["metadata"] = Object{{"booking_id", booking}};
    return;
  }
  const std::string its_booking = bookings.id_of(number(own->booking));
  const auto counterpart = [&](const boost::json::value& mark) -> boost::json::value {
    if (!mark.is_string()) return nullptr;
    std::string text(mark.get_string());
    if (!forged && !is_serial(text)) return nullptr;
    if (own->booking == stray.booking) return mark;
    if (!text.ends_with(its_booking)) return nullptr;
    return text.replace(text.size() - its_booking.size(), its_booking.size(), booking).c_str();
  };
  const auto metadata_like = [&](Object original) {
    Object metadata;
    if (const Object* const marks = original["metadata"].if_object()) {
      for (const auto& mark : *marks) {
        if (auto value = counterpart(mark.value()); !value.is_null()) metadata[mark.key()] = value;
      }
    }
    return metadata;
  };
  kept(stray.id)["metadata"] = metadata_like(kept(own->id));
  if (!has_session(own->id)) return;
  Object session = kept(with_prefix("cs_", own->id));
  session["metadata"] = metadata_like(session);
  session["client_reference_id"] = counterpart(session["client_reference_id"]);
  session["amount_total"] = session["amount_subtotal"] = number(stray.amount);
  for (const char* mark : {"customer", "customer_email", "success_url", "cancel_url", "return_url"})
    session[mark] = nullptr;
  kept(with_prefix("cs_", stray.id)) = std::move(session);
}

}  // namespace lastseat::sim
