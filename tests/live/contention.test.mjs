// Many buyers, one seat, and two server processes on one database.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import test from "node:test";

import { execute, newPostgres, psql, tally, urlOf, withRig } from "./support.mjs";

/** @typedef {import("./support.mjs").Program} Program */

/**
 * Opens every connection first, then sends all the requests in one go.
 * @param {Program[]} servers
 * @param {number} buyers
 * @param {string} seatCode
 */
async function stampede(servers, buyers, seatCode) {
  const sockets = Array.from({ length: buyers }, (_, buyer) =>
    connect(Number(new URL(servers[buyer % servers.length].url).port), "127.0.0.1"),
  );
  await Promise.all(sockets.map((socket) => once(socket, "connect")));
  const body = JSON.stringify({ eventId: 1, seatCode });
  const replies = sockets.map((socket, buyer) => {
    socket.write(
      `POST /api/bookings/holds HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n` +
        `X-User-Id: buyer-${buyer}\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
    );
    return text(socket);
  });
  return tally((await Promise.all(replies)).map((reply) => reply.split(" ")[1]));
}

/**
 * Both start at once, so they also race to migrate and to create the seats.
 * @param {import("./support.mjs").Rig} rig
 * @param {number} count
 * @param {string} database
 * @param {string} strategy
 */
function startServers(rig, count, database, strategy) {
  const args = ["--database", database, "--demo-seats", "200"];
  if (strategy === "redis") args.push("--redis", urlOf("REDIS"));
  return Promise.all(
    Array.from({ length: count }, () => rig.server(args, { HOLD_STRATEGY: strategy })),
  );
}

const countRows = "SELECT (SELECT count(*) FROM bookings), (SELECT count(*) FROM seats)";

for (const strategy of ["atomic", "for-update", "version", "redis"]) {
  test(
    `${strategy} on PostgreSQL gives one seat to one of 1,000 buyers`,
    withRig(async (rig) => {
      const database = await newPostgres();
      const servers = await startServers(rig, 2, database, strategy);
      assert.deepEqual(await stampede(servers, 1000, "A1"), { 201: 1, 409: 999 });
      assert.equal(await psql(database, countRows), "1|200");
    }),
  );

  test(
    `${strategy} on SQLite gives one seat to one of 1,000 buyers`,
    withRig(async (rig) => {
      const file = join(rig.folder, "sale.db");
      const servers = await startServers(rig, 2, `sqlite:${file}`, strategy);
      assert.deepEqual(await stampede(servers, 1000, "A1"), { 201: 1, 409: 999 });
      assert.equal((await execute("sqlite3", [file, countRows])).stdout, "1|200\n");
    }),
  );
}

test(
  "synchronized is right in one process, and warns",
  withRig(async (rig) => {
    const servers = await startServers(rig, 1, await newPostgres(), "synchronized");
    assert.deepEqual(await stampede(servers, 1000, "A1"), { 201: 1, 409: 999 });
    for (let seat = 2; seat <= 50; ++seat) {
      assert.deepEqual(await stampede(servers, 4, `A${seat}`), { 201: 1, 409: 3 });
    }
    assert.match(servers[0].stderr, /warning: synchronized is right in one process only/);
  }),
);

test(
  "synchronized gives a seat to two buyers once there are two processes",
  withRig(async (rig) => {
    const database = await newPostgres();
    const servers = await startServers(rig, 2, database, "synchronized");
    let seat = 1;
    while (seat <= 200 && (await stampede(servers, 4, `A${seat}`))[201] === 1) ++seat;
    const twice =
      "SELECT code FROM seats s JOIN bookings b ON b.seat_id = s.id GROUP BY code HAVING count(*) = 2";
    assert.equal(await psql(database, twice), `A${seat}`);
  }),
);
