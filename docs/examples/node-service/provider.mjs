// The little of Stripe's API that this service uses. A real one would use the `stripe` package.
import { createHmac, timingSafeEqual } from "node:crypto";

/** @typedef {{id: string, status: string, client_secret: string, metadata: {booking_id?: string}}} Intent */
/** @typedef {{id: string, type: string, data: {object: Intent}}} StripeEvent */

const base = process.env.PROVIDER_URL ?? "http://127.0.0.1:12111";
const apiKey = process.env.STRIPE_SECRET_KEY ?? "sk_test_example";
const webhookSecret = process.env.STRIPE_WEBHOOK_SECRET;

/** The provider refused a call, or did not answer it. */
export class ProviderError extends Error {
  /** @param {string} code */
  constructor(code) {
    super(`the provider failed: ${code}`);
    this.code = code;
  }
}

/**
 * @param {string} path
 * @param {Record<string, string>} [form] Makes it a POST.
 * @returns {Promise<Intent>}
 */
export async function callProvider(path, form) {
  /** @type {any} */
  let body;
  try {
    const response = await fetch(base + path, {
      method: form ? "POST" : "GET",
      headers: { Authorization: `Bearer ${apiKey}` },
      body: form && new URLSearchParams(form),
      signal: AbortSignal.timeout(2000),
    });
    body = await response.json();
  } catch {
    throw new ProviderError("no_answer");
  }
  if (body.error) throw new ProviderError(body.error.code ?? body.error.type);
  return body;
}

/**
 * @param {string} header The Stripe-Signature header.
 * @param {string} body
 */
export function isSigned(header, body) {
  const fields = new URLSearchParams(header.replaceAll(",", "&"));
  const time = fields.get("t");
  if (!webhookSecret || !(Math.abs(Date.now() / 1000 - Number(time)) <= 300)) return false;
  const expected = createHmac("sha256", webhookSecret).update(`${time}.${body}`).digest();
  return fields
    .getAll("v1")
    .map((hex) => Buffer.from(hex, "hex"))
    .some((given) => given.length === expected.length && timingSafeEqual(given, expected));
}
