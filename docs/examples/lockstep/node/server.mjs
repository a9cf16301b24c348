// A ticket shop on Node and PostgreSQL. Its bug is in holds.mjs.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { reconcile } from "./payments.mjs";
import { routes } from "./routes.mjs";

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {Promise<import("./routes.mjs").Reply>}
 */
async function answer(request) {
  const path = request.url ?? "";
  const route = routes[`${request.method} ${path.replace(/\d{1,9}/, "ID")}`];
  if (!route) return [404, { error: "not_found" }];
  try {
    return await route({
      id: Number(/\d+/.exec(path)?.[0]),
      body: await text(request),
      header: (name) => String(request.headers[name] ?? ""),
    });
  } catch (/** @type {any} */ error) {
    // PostgreSQL's classes 22 and 23 are bad values and broken constraints.
    if (error instanceof SyntaxError || /^2[23]...$/.test(error.code))
      return [400, { error: "bad_request" }];
    console.error(`${request.method} ${path}: ${error.message}`);
    return [503, { error: "unavailable" }];
  }
}

createServer(async (request, response) => {
  const [status, body] = await answer(request);
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
}).listen(Number(process.env.PORT), "127.0.0.1");

for (;;) {
  await sleep(1000 * Number(process.env.RECONCILE_SECONDS ?? 30));
  await reconcile().catch((error) => console.error(`reconciler: ${error.message}`));
}
