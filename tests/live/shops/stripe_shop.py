"""The shop of stripe.toml, on Stripe's library for Python, which brings its own CA bundle."""

import json
import os
import time
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen

import stripe
from stripe import Charge, Customer, PaymentIntent, Refund, checkout

stripe.api_key = os.environ["STRIPE_SECRET_KEY"]
ORDER = {"amount": 5000, "currency": "usd", "metadata": {"booking_id": 2}}
types, paid = set(), set()


def pay(card, **more):
    return PaymentIntent.create(**ORDER, payment_method=f"pm_card_{card}", confirm=True, **more)


def visit(page):
    urlopen(f"{os.environ['PROVIDER_URL']}/pay/{page.id}").close()


def flows():
    customer = Customer.create(email="zoë@example.com").id
    Customer.modify(customer, name="Z")
    assert Customer.list(email="zoë@example.com").data[0].name == "Z"

    intent = PaymentIntent.create(**ORDER, customer=customer).id
    PaymentIntent.modify(intent, amount=6000)
    done = PaymentIntent.confirm(intent, payment_method="pm_card_visa", expand=["latest_charge"])
    assert done.latest_charge.amount == 6000
    Refund.create(charge=done.latest_charge.id, amount=100)
    assert Charge.retrieve(done.latest_charge.id).amount_refunded == 100
    assert len(PaymentIntent.list(customer=customer).data) == 1

    try:
        pay("chargeDeclined")
        raise AssertionError("the card was accepted")
    except stripe.error.CardError as error:
        assert error.code == "card_declined"
    kept = pay("visa", capture_method="manual")
    assert kept.status == "requires_capture"
    assert PaymentIntent.capture(kept.id, amount_to_capture=4000).amount_received == 4000
    assert PaymentIntent.cancel(pay("visa", capture_method="manual").id).status == "canceled"

    challenged = pay("threeDSecure2Required")
    assert challenged.status == "requires_action"
    visit(challenged)
    assert PaymentIntent.retrieve(challenged.id).status == "succeeded"

    price = {"currency": "usd", "unit_amount": 2500, "product_data": {"name": "Seat"}}
    cart = {"mode": "payment", "line_items": [{"price_data": price, "quantity": 2}]}
    cart["payment_intent_data"] = {"metadata": ORDER["metadata"]}
    session = checkout.Session.create(**cart)
    visit(session)
    assert checkout.Session.retrieve(session.id).payment_status == "paid"
    assert checkout.Session.list_line_items(session.id).data[0].amount_total == 5000
    assert checkout.Session.expire(checkout.Session.create(**cart).id).status == "expired"


def serve(path, body, signature):
    if path == "/flows":
        flows()
    elif path == "/api/bookings/holds":
        return {"bookingId": 1, "expiresAt": int(time.time()) + 600}
    elif path == "/pay":
        intent = PaymentIntent.create(**ORDER | {"metadata": {"booking_id": 1}})
        return {"secret": intent.client_secret}
    elif path == "/hook":
        event = stripe.Webhook.construct_event(body, signature, os.environ["STRIPE_WEBHOOK_SECRET"])
        types.add(event.type)
        if event.type == "payment_intent.succeeded":
            paid.add(event.data.object.metadata.booking_id)
    elif path == "/seen":
        return {"paid": "1" in paid, "types": sorted(types)}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            status, reply = 200, serve(self.path, body, self.headers["Stripe-Signature"])
        except Exception:
            status, reply = 400, traceback.format_exc()[-280:]
        self.send_response(201 if self.path.endswith("holds") else status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
