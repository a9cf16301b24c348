// The pool of connections, and transactions.
import pg from "pg";

export const pool = new pg.Pool({
  connectionString: process.env.DATABASE_URL,
  connectionTimeoutMillis: 10_000,
  idleTimeoutMillis: 0,
  // An instance that hangs must not keep a seat locked.
  idle_in_transaction_session_timeout: 20_000,
});

// Without a listener a broken connection ends the process, whether it is idle or in use.
pool.on("error", () => {});
pool.on("connect", (client) => client.on("error", (error) => console.error(error.message)));

/** @param {(client: pg.PoolClient) => Promise<unknown>} work */
export async function transaction(work) {
  const client = await pool.connect();
  let committed = false;
  try {
    await client.query("BEGIN");
    await work(client);
    await client.query("COMMIT");
    committed = true;
  } finally {
    // Closing the connection rolls back.
    client.release(!committed);
  }
}
