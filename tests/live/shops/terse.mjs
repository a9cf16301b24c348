// The mended example behind sessions that last a minute. It also tries a socket that is not there.
import { Server } from "node:http";
import { connect } from "node:net";

connect("/nowhere/daemon.sock").on("error", () => {});

const { emit } = Server.prototype;
Server.prototype.emit = function (name, request, response) {
  if (name === "request" && Number(request.headers["x-session"]) < Date.now())
    return response.writeHead(401).end();
  if (name === "request" && request.url === "/login") return response.end(`${Date.now() + 60_000}`);
  return emit.call(this, name, request, response);
};

await import("../../../docs/examples/node-service/server.mjs");
