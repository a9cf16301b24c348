// Answers with what it was sent, and with a word that means something in every language.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const word = "a/b?c=d&e #'\"; $(echo run) \\(1) %41 é";
let tokens = 0;

createServer(async (request, response) => {
  const url = new URL(request.url, "http://shop");
  const body = await text(request);
  if (url.pathname === "/home") return response.writeHead(303, { location: "/home" }).end();
  if (url.searchParams.get("q") === "expired") return response.writeHead(401).end();
  if (url.pathname === "/token") return response.end(++tokens === 1 ? "expired" : "renewed");
  response.statusCode = url.pathname === "/missing" ? 404 : 200;
  response.end(
    JSON.stringify({
      word: url.pathname === "/missing" ? undefined : word,
      path: decodeURIComponent(url.pathname.split("/").at(-1)),
      query: url.searchParams.get("q"),
      header: Buffer.from(request.headers["x-word"] ?? "", "latin1").toString(),
      json: body.startsWith("{") ? JSON.parse(body) : null,
      form: new URLSearchParams(body).get("w"),
    }),
  );
}).listen(process.env.PORT, "127.0.0.1");
