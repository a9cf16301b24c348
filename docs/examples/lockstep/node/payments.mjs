// From a payment to its ticket or its refund.
import { pool, transaction } from "./database.mjs";
import { callProvider } from "./provider.mjs";

/**
 * @typedef {object} Booking A row of current_bookings.
 * @property {number} id
 * @property {number} seat_id
 * @property {string} code
 * @property {number} price
 * @property {"held" | "sold" | "released" | "refunded"} status
 * @property {Date} expires_at
 * @property {string | null} payment_id
 * @property {string | null} client_secret
 */

/**
 * Two clicks may each create a PaymentIntent. Only the one stored is shown, so only it can be paid.
 * @param {Booking} booking
 * @returns {Promise<Booking>}
 */
export async function startPayment(booking) {
  if (booking.payment_id) return booking;
  const intent = await callProvider("/v1/payment_intents", {
    amount: String(booking.price),
    currency: "usd",
    "metadata[booking_id]": String(booking.id),
  });
  const { rows } = await pool.query(
    `UPDATE bookings SET payment_id = coalesce(payment_id, $2), client_secret = coalesce(client_secret, $3)
     WHERE id = $1 RETURNING payment_id, client_secret`,
    [booking.id, intent.id, intent.client_secret],
  );
  return { ...booking, ...rows[0] };
}

/**
 * Sells the seat, or if the hold is over, leaves a refund to the reconciler. It is safe to repeat,
 * and another shop's payment matches no booking.
 * @param {string} paymentId
 */
export async function fulfil(paymentId) {
  await transaction(async (client) => {
    await client.query(
      "SELECT FROM seats WHERE id = (SELECT seat_id FROM bookings WHERE payment_id = $1) FOR UPDATE",
      [paymentId],
    );
    await client.query(
      `UPDATE bookings
       SET status = CASE WHEN status = 'held' AND expires_at > statement_timestamp() THEN 'sold' ELSE 'refunded' END
       WHERE payment_id = $1 AND status IN ('held', 'released')`,
      [paymentId],
    );
  });
}

/**
 * Asks the provider, since a webhook may be late or lost.
 * @param {Booking} booking
 */
export async function checkPayment({ payment_id }) {
  const { id, status } = await callProvider(`/v1/payment_intents/${payment_id}`);
  if (status === "succeeded") await fulfil(id);
  return status;
}

/** @param {Booking} booking */
async function settle(booking) {
  if (booking.status === "refunded") {
    // A whole payment cannot be refunded twice, so this needs no idempotency key.
    await callProvider("/v1/refunds", { payment_intent: String(booking.payment_id) }).catch(
      (error) => {
        if (error.code !== "charge_already_refunded") throw error;
      },
    );
  } else {
    let status = await checkPayment(booking);
    if (status === "requires_payment_method" && booking.status === "released") {
      ({ status } = await callProvider(`/v1/payment_intents/${booking.payment_id}/cancel`, {}));
    }
    if (status !== "canceled") return;
  }
  await pool.query("UPDATE bookings SET payment_undone = true WHERE id = $1", [booking.id]);
}

/** Follows up each unfinished payment. Whatever fails waits for the next round. */
export async function reconcile() {
  const { rows } = await pool.query(
    `SELECT * FROM current_bookings
     WHERE payment_id IS NOT NULL AND status <> 'sold' AND NOT payment_undone ORDER BY id`,
  );
  for (const booking of rows) {
    await settle(booking).catch((error) =>
      console.error(`booking ${booking.id}: ${error.message}`),
    );
  }
}
