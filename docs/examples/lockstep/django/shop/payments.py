"""Starting a payment, and following it to its end."""

from .fulfilment import fulfil
from .models import Booking
from .provider import ProviderError, call_provider


def start_payment(booking: Booking) -> None:
    """Two clicks may each create a PaymentIntent. Only the one stored is shown, and can be paid."""
    form = {
        "amount": booking.seat.event.price,
        "currency": "usd",
        "metadata[booking_id]": booking.id,
    }
    intent = call_provider("/v1/payment_intents", form)
    Booking.objects.filter(id=booking.id, payment_id=None).update(
        payment_id=intent["id"], client_secret=intent["client_secret"]
    )
    booking.refresh_from_db(fields=["payment_id", "client_secret"])


def check_payment(booking: Booking) -> str:
    """Asks the provider, since a webhook may be late or lost."""
    status = call_provider(f"/v1/payment_intents/{booking.payment_id}")["status"]
    if status == "succeeded":
        fulfil(booking.payment_id)
    return status


def settle(booking: Booking) -> None:
    if booking.status == "refunded":
        # A whole payment cannot be refunded twice, so this needs no idempotency key.
        try:
            call_provider("/v1/refunds", {"payment_intent": booking.payment_id})
        except ProviderError as error:
            if str(error) != "charge_already_refunded":
                raise
    else:
        status = check_payment(booking)
        if status == "requires_payment_method" and not booking.holding:
            status = call_provider(f"/v1/payment_intents/{booking.payment_id}/cancel", {})["status"]
        if status != "canceled":
            return
    Booking.objects.filter(id=booking.id).update(payment_undone=True)
