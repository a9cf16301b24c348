// Stripe may send an event twice, so this handler remembers the ids that it has seen. That is not
// enough: one payment can raise two events with different ids, and the buyer's return from paying
// may have fulfilled the order already.
import { fulfil } from "./shop.mjs";

/** @type {Set<string>} */
const handled = new Set();

/**
 * @param {string} eventId
 * @param {import("./shop.mjs").Booking} booking
 */
export function paymentSucceeded(eventId, booking) {
  if (handled.has(eventId)) return;
  handled.add(eventId);
  fulfil(booking);
}
