// The little of Stripe's API that this shop uses.
import { createHmac, timingSafeEqual } from "node:crypto";

const { PROVIDER_URL, STRIPE_SECRET_KEY, STRIPE_WEBHOOK_SECRET } = process.env;

/**
 * @param {string} path
 * @param {Record<string, string>} [form] Makes it a POST.
 * @returns {Promise<{id: string, status: string, client_secret: string}>}
 */
export async function callProvider(path, form) {
  const response = await fetch(PROVIDER_URL + path, {
    method: form ? "POST" : "GET",
    headers: { Authorization: `Bearer ${STRIPE_SECRET_KEY}` },
    body: form && new URLSearchParams(form),
    signal: AbortSignal.timeout(5000),
  });
  /** @type {any} */
  const body = await response.json();
  if (response.ok) return body;
  const code = body.error.code ?? body.error.type;
  throw Object.assign(new Error(`the provider answered ${response.status} ${code}`), { code });
}

/**
 * @param {string} header The Stripe-Signature header.
 * @param {string} body
 */
export function isSigned(header, body) {
  const fields = new URLSearchParams(header.replaceAll(",", "&"));
  const time = fields.get("t");
  if (!STRIPE_WEBHOOK_SECRET || !(Math.abs(Date.now() / 1000 - Number(time)) <= 300)) return false;
  const expected = createHmac("sha256", STRIPE_WEBHOOK_SECRET).update(`${time}.${body}`).digest();
  const given = Buffer.from(fields.get("v1") ?? "", "hex");
  return given.length === expected.length && timingSafeEqual(given, expected);
}
