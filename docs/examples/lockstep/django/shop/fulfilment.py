"""What a payment buys. The bug and its mend are the first two functions."""

import os

from django.db import transaction
from django.db.models import QuerySet

from .models import HOLDING, Booking, Seat


def sell_whenever_paid(booking: QuerySet) -> None:
    """The bug: the hold may have lapsed, and the seat gone to someone else."""
    booking.update(status="sold")


def sell_while_held(booking: QuerySet) -> None:
    """The mend: late money goes back, by way of the reconciler."""
    if not booking.filter(HOLDING).update(status="sold"):
        booking.update(status="refunded")


sell = sell_while_held if os.environ.get("MENDED") else sell_whenever_paid


@transaction.atomic
def fulfil(payment_id: str) -> None:
    """It is safe to repeat, and another shop's payment matches no booking."""
    booking = Booking.objects.filter(payment_id=payment_id, status__in=["held", "released"])
    if Seat.objects.select_for_update().filter(id__in=booking.values("seat")):
        sell(booking)
