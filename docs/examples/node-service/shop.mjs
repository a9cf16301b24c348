// Seats, holds and tickets, kept in memory. Nothing here awaits between a check and its write.
import { callProvider, ProviderError } from "./provider.mjs";

/** @typedef {import("./provider.mjs").Intent} Intent */
/** @typedef {{price: number, holdForMs: number, seats: Map<string, Booking | undefined>}} Sale */

/**
 * @typedef {object} Booking
 * @property {number} id
 * @property {string} user
 * @property {Sale} sale
 * @property {string} seat
 * @property {number} expiresAt
 * @property {number[]} tickets
 * @property {boolean} [released]
 * @property {Promise<Intent>} [payment]
 * @property {string} [paymentId]
 * @property {boolean} [paid]
 * @property {"owed" | "sent"} [refund]
 */

/** @type {Sale[]} */
export const sales = [];
/** @type {Booking[]} */
export const bookings = [];
/** @type {Set<Booking>} Those whose payment may still take money, or whose refund is owed. */
const unfinished = new Set();
let lastTicket = 0;

/** @param {Booking} booking */
export function statusOf(booking) {
  if (booking.tickets.length > 0) return "sold";
  if (booking.refund) return "refunded";
  return booking.released || booking.expiresAt <= Date.now() ? "released" : "held";
}

/** @param {Booking | undefined} booking */
export function hasItsSeat(booking) {
  return booking !== undefined && ["held", "sold"].includes(statusOf(booking));
}

/**
 * @param {string} user
 * @param {Sale} sale
 * @param {string} seat
 * @returns {Booking | undefined} Nothing if the seat is taken.
 */
export function hold(user, sale, seat) {
  if (hasItsSeat(sale.seats.get(seat))) return undefined;
  const expiresAt = Date.now() + sale.holdForMs;
  const booking = { id: bookings.length + 1, user, sale, seat, expiresAt, tickets: [] };
  bookings.push(booking);
  sale.seats.set(seat, booking);
  return booking;
}

/**
 * Every click on Pay shares one PaymentIntent.
 * @param {Booking} booking
 */
export async function startPayment(booking) {
  booking.payment ??= callProvider("/v1/payment_intents", {
    amount: String(booking.sale.price),
    currency: "usd",
    "metadata[booking_id]": String(booking.id),
  });
  unfinished.add(booking);
  try {
    const intent = await booking.payment;
    booking.paymentId = intent.id;
    return intent;
  } catch (error) {
    booking.payment = undefined;
    throw error;
  }
}

/**
 * Gives a paid booking its ticket, or if its hold is over, its money back.
 * @param {Booking} booking
 */
export function fulfil(booking) {
  booking.paid = true;
  if (hasItsSeat(booking)) booking.tickets.push(++lastTicket);
  else booking.refund ??= "owed";
}

/**
 * Asks the provider what became of the payment, since a webhook may be late or lost.
 * @param {Booking} booking
 */
export async function checkPayment(booking) {
  if (!booking.paymentId || booking.paid) return;
  const path = `/v1/payment_intents/${booking.paymentId}`;
  const { status } = await callProvider(path);
  if (status === "succeeded" && !booking.paid) fulfil(booking);
  if (status === "canceled") unfinished.delete(booking);
  if (status !== "requires_payment_method" || hasItsSeat(booking)) return;
  // It may have been paid or cancelled since the look. The next look will tell.
  await callProvider(`${path}/cancel`, {}).catch(ignore("payment_intent_unexpected_state"));
}

/** @param {string} code The provider's word for an error that does no harm. */
function ignore(code) {
  return (/** @type {unknown} */ error) => {
    if (!(error instanceof ProviderError && error.code === code)) throw error;
  };
}

/**
 * A refund of all that is left cannot be paid twice, so it is safe to repeat.
 * @param {Booking} booking
 */
async function sendRefund(booking) {
  if (booking.refund !== "owed" || !booking.paymentId) return;
  const refund = { payment_intent: booking.paymentId };
  await callProvider("/v1/refunds", refund).catch(ignore("charge_already_refunded"));
  booking.refund = "sent";
}

/** One round of finishing what is unfinished. Whatever fails waits for the next. */
export async function reconcile() {
  const rounds = [...unfinished].map(async (booking) => {
    if (statusOf(booking) !== "held") await checkPayment(booking);
    await sendRefund(booking);
    if (!booking.payment || (booking.paid && booking.refund !== "owed")) unfinished.delete(booking);
  });
  await Promise.allSettled(rounds);
}
