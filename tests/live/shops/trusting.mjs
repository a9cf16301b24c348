// Fulfils the order that a signed Checkout Session names. $IDS is "serial" or "uuid", and with
// $SITE set it also looks for its own mark.
import { createHmac, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const { IDS, SITE, PORT, PROVIDER_URL, STRIPE_SECRET_KEY, STRIPE_WEBHOOK_SECRET } = process.env;
const paid = new Set();
let orders = 0;

async function checkOut(order) {
  const reply = await fetch(`${PROVIDER_URL}/v1/checkout/sessions`, {
    method: "POST",
    headers: { authorization: `Bearer ${STRIPE_SECRET_KEY}` },
    body: new URLSearchParams({
      mode: "payment",
      success_url: "http://shop/thanks",
      client_reference_id: order,
      "metadata[site]": "tickets",
      "line_items[0][price]": "price_seat",
      "line_items[0][quantity]": "1",
    }),
  });
  return reply.json();
}

function receive(body, signature) {
  const [, time, mac] = signature.match(/t=(\d+),v1=(\w+)/);
  if (createHmac("sha256", STRIPE_WEBHOOK_SECRET).update(`${time}.${body}`).digest("hex") !== mac)
    return;
  const session = JSON.parse(body).data.object;
  if (!SITE || session.metadata.site === "tickets") paid.add(session.client_reference_id);
}

async function answer(request) {
  const [, action, order] = request.url.split("/");
  if (action === "order") return IDS === "uuid" ? randomUUID() : `order-${++orders}`;
  if (action === "pay") return checkOut(order);
  if (action === "stripe") receive(await text(request), request.headers["stripe-signature"]);
  return paid.has(order);
}

createServer(async (request, response) => {
  response.end(JSON.stringify(await answer(request)));
}).listen(PORT, "127.0.0.1");
