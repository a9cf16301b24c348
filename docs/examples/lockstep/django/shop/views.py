"""What each page and form does."""

import os
from uuid import UUID, uuid4

import stripe
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_POST

from .fulfilment import fulfil
from .models import HAS_ITS_SEAT, Booking, Seat
from .payments import check_payment, start_payment


def apologise(request: HttpRequest, reason: str) -> HttpResponse:
    return render(request, "sorry.html", {"reason": reason})


def own_booking(request: HttpRequest, id: UUID) -> Booking:
    bookings = Booking.objects.select_related("seat__event")
    return get_object_or_404(bookings, id=id, user=request.session.get("user"))


def sign_in(request: HttpRequest) -> HttpResponse:
    """A real shop would ask for a password too."""
    if request.method == "POST":
        request.session["user"] = request.POST["email"]
    return render(request, "sign_in.html")


@require_GET
def seat_map(request: HttpRequest, id: int) -> HttpResponse:
    taken = Exists(Booking.objects.filter(HAS_ITS_SEAT, seat=OuterRef("id")))
    free = Seat.objects.filter(~taken, event=id).order_by("id")
    return render(request, "seats.html", {"event": id, "free": free, "key": uuid4()})


@require_POST
def hold_seat(request: HttpRequest, id: int) -> HttpResponse:
    user = request.session.get("user")
    if not user:
        return HttpResponse("Sign in first.", status=401)
    key = request.POST["key"]
    with transaction.atomic():
        seats = Seat.objects.select_related("event").select_for_update(of=["self"])
        seat = get_object_or_404(seats, event=id, code=request.POST["seat"])
        if not seat.booking_set.filter(HAS_ITS_SEAT).exists():
            deadline = Now() + seat.event.hold_for
            new = Booking(seat=seat, user=user, idempotency_key=key, expires_at=deadline)
            Booking.objects.bulk_create([new], ignore_conflicts=True)
    # The booking may be this request's, or that of an earlier copy.
    booking = Booking.objects.select_related("seat").filter(user=user, idempotency_key=key).first()
    if not booking or booking.seat != seat or not booking.holding:
        return apologise(request, "that seat has gone")
    return render(request, "booking.html", {"booking": booking})


@require_GET
def show(request: HttpRequest, id: UUID) -> HttpResponse:
    return render(request, "booking.html", {"booking": own_booking(request, id)})


@require_POST
def release(request: HttpRequest, id: UUID) -> HttpResponse:
    own_booking(request, id)
    Booking.objects.filter(id=id, status="held").update(status="released")
    if own_booking(request, id).status == "sold":
        return apologise(request, "you have already bought that seat")
    return redirect(show, id)


@require_POST
def pay(request: HttpRequest, id: UUID) -> HttpResponse:
    """On this page Stripe.js would confirm the payment, with its client secret."""
    booking = own_booking(request, id)
    if not booking.holding:
        return apologise(request, "your hold is over")
    if not booking.payment_id:
        start_payment(booking)
    return render(request, "pay.html", {"booking": booking})


@require_GET
def return_from_paying(request: HttpRequest, id: UUID) -> HttpResponse:
    booking = own_booking(request, id)
    if booking.payment_id and booking.status != "sold":
        check_payment(booking)
    return redirect(show, id)


@csrf_exempt
@require_POST
def receive_webhook(request: HttpRequest) -> HttpResponse:
    signature = request.headers.get("Stripe-Signature", "")
    try:
        event = stripe.Webhook.construct_event(
            request.body, signature, os.environ["STRIPE_WEBHOOK_SECRET"]
        )
    except (ValueError, stripe.error.SignatureVerificationError):
        return HttpResponse(status=400)
    if event.type == "payment_intent.succeeded":
        fulfil(event.data.object.id)
    return HttpResponse()
