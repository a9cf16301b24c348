"""Starting a payment, and following it to its end."""

import os

import stripe

from .fulfilment import fulfil
from .models import Booking

stripe.api_key = os.environ["STRIPE_SECRET_KEY"]
stripe.default_http_client = stripe.http_client.RequestsClient(timeout=5)


def start_payment(booking: Booking) -> None:
    """Two clicks may each create a PaymentIntent. Only the one stored is shown, and can be paid."""
    intent = stripe.PaymentIntent.create(amount=booking.seat.event.price, currency="usd")
    Booking.objects.filter(id=booking.id, payment_id=None).update(
        payment_id=intent.id, client_secret=intent.client_secret
    )
    booking.refresh_from_db(fields=["payment_id", "client_secret"])


def check_payment(booking: Booking) -> str:
    """Asks Stripe, since a webhook may be late or lost."""
    status = stripe.PaymentIntent.retrieve(booking.payment_id).status
    if status == "succeeded":
        fulfil(booking.payment_id)
    return status


def settle(booking: Booking) -> None:
    if booking.status == "refunded":
        # A whole payment cannot be refunded twice, so this needs no idempotency key.
        try:
            stripe.Refund.create(payment_intent=booking.payment_id)
        except stripe.error.InvalidRequestError as error:
            if error.code != "charge_already_refunded":
                raise
    else:
        status = check_payment(booking)
        if status == "requires_payment_method" and not booking.holding:
            status = stripe.PaymentIntent.cancel(booking.payment_id).status
        if status != "canceled":
            return
    Booking.objects.filter(id=booking.id).update(payment_undone=True)
