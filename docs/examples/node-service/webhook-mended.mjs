// What must happen once is the order's fulfilment, so the order is what remembers it.
import { fulfil } from "./shop.mjs";

/**
 * @param {string} _eventId
 * @param {import("./shop.mjs").Booking} booking
 */
export function paymentSucceeded(_eventId, booking) {
  if (booking.paid) return;
  fulfil(booking);
}
