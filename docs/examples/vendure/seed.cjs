// Makes the tables, a way to pay and to deliver, and one product whose stock is tracked.
const vendure = require("@vendure/core");

const config = require("./config.cjs");

async function seed() {
  const { app } = await vendure.bootstrapWorker({
    ...config,
    dbConnectionOptions: { ...config.dbConnectionOptions, synchronize: true },
  });
  const keys = [
    { name: "apiKey", value: `${process.env.STRIPE_SECRET_KEY}` },
    { name: "webhookSecret", value: `${process.env.STRIPE_WEBHOOK_SECRET}` },
  ];
  await app.get(vendure.Populator).populateInitialData({
    defaultLanguage: vendure.LanguageCode.en,
    defaultZone: "Americas",
    countries: [{ name: "United States", code: "US", zone: "Americas" }],
    taxRates: [{ name: "Exempt", percentage: 0 }],
    shippingMethods: [{ name: "By email", price: 0 }],
    paymentMethods: [{ name: "Card", handler: { code: "stripe", arguments: keys } }],
    collections: [],
  });
  const admin = await app.get(vendure.RequestContextService).create({ apiType: "admin" });
  const named = { languageCode: vendure.LanguageCode.en, name: "Admission" };
  const product = await app
    .get(vendure.ProductService)
    .create(admin, { translations: [{ ...named, slug: "admission", description: "" }] });
  await app.get(vendure.ProductVariantService).create(admin, [
    {
      productId: product.id,
      sku: "admission",
      price: 5000,
      stockOnHand: 1,
      translations: [named],
    },
  ]);
  await app.close();
}

seed();
