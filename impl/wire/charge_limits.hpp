#pragma once

#include <string_view>

#include "impl/ports/ids.hpp"

// The amounts that Stripe will charge, from https://docs.stripe.com/currencies.
namespace lastseat::impl::live {

inline constexpr Money largest_charge{99'999'999};

// For an account that is paid out in this currency. Stripe converts any other before it compares.
Money smallest_charge(std::string_view currency);

// Throws BadMessage if Stripe would refuse to charge for one ticket at this price.
void check_price(Money price, std::string_view currency);

}  // namespace lastseat::impl::live
