// Vendure's defaults, with PostgreSQL and its own Stripe plugin.
const { StripePlugin } = require("@vendure/payments-plugin/package/stripe");

/** @type {import("@vendure/core").VendureConfig} */
module.exports = {
  apiOptions: { hostname: "127.0.0.1", port: Number(process.env.PORT) },
  authOptions: {},
  dbConnectionOptions: { type: "postgres", url: process.env.DATABASE_URL },
  paymentOptions: { paymentMethodHandlers: [] },
  plugins: [StripePlugin.init({})],
};
