// The mended example, but its holds fail once it has put many events on sale.
import { Server } from "node:http";

let events = 0;

const { emit } = Server.prototype;
Server.prototype.emit = function (name, request, response) {
  if (name === "request" && request.url === "/api/admin/events") ++events;
  if (name === "request" && request.url === "/api/bookings/holds" && events > 12)
    return response.writeHead(500).end();
  return emit.call(this, name, request, response);
};

await import("../../../docs/examples/node-service/server.mjs");
