// Taking a seat. The bug and its mend are the first two functions.
import { pool, transaction } from "./database.mjs";

/** @typedef {import("pg").Pool | import("pg").PoolClient} Database */
/** @typedef {{seatId: number, holdFor: string, user: string, key: string}} Hold */

/**
 * The bug: another buyer can take the seat between the read and the write.
 * @param {Hold} hold
 */
async function readThenWrite(hold) {
  if (await isFree(pool, hold.seatId)) await insertBooking(pool, hold);
}

/**
 * The mend: buyers take turns at the seat's row.
 * @param {Hold} hold
 */
async function lockReadWrite(hold) {
  await transaction(async (client) => {
    await client.query("SELECT FROM seats WHERE id = $1 FOR UPDATE", [hold.seatId]);
    if (await isFree(client, hold.seatId)) await insertBooking(client, hold);
  });
}

export const holdIfFree = process.env.MENDED ? lockReadWrite : readThenWrite;

/**
 * @param {Database} db
 * @param {number} seatId
 */
async function isFree(db, seatId) {
  const { rowCount } = await db.query("SELECT seat_id FROM taken_seats WHERE seat_id = $1", [
    seatId,
  ]);
  return rowCount === 0;
}

/**
 * @param {Database} db
 * @param {Hold} hold
 */
async function insertBooking(db, { seatId, holdFor, user, key }) {
  // The deadline is in whole milliseconds, as the buyer will be told it.
  await db.query(
    `INSERT INTO bookings (seat_id, user_id, idempotency_key, expires_at)
     VALUES ($1, $2, $3, date_trunc('milliseconds', statement_timestamp() + $4))
     ON CONFLICT (user_id, idempotency_key) DO NOTHING`,
    [seatId, user, key, holdFor],
  );
}
