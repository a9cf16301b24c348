"""What each route does."""

import json
import os
import re
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.core.exceptions import BadRequest
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from .fulfilment import fulfil
from .models import HAS_ITS_SEAT, Booking, Event, Seat
from .payments import check_payment, start_payment
from .provider import is_signed

UNITS = {"us": "microseconds", "ms": "milliseconds", "s": "seconds", "m": "minutes", "h": "hours"}


def refuse(status: int, code: str) -> JsonResponse:
    return JsonResponse({"error": code}, status=status)


def show(booking: Booking, status: int = 200) -> JsonResponse:
    lapsed = booking.status == "held" and not booking.holding
    ticket = {"ticketId": booking.id, "seatCode": booking.seat.code}
    body = {
        "bookingId": booking.id,
        "status": "released" if lapsed else booking.status,
        "expiresAt": booking.expires_at.isoformat(),
        "tickets": [ticket] if booking.status == "sold" else [],
    }
    return JsonResponse(body, status=status)


def body_of(request: HttpRequest) -> dict[str, Any]:
    try:
        return dict(json.loads(request.body))
    except (TypeError, ValueError) as error:
        raise BadRequest from error


def own_booking(request: HttpRequest, id: int) -> Booking:
    bookings = Booking.objects.select_related("seat__event")
    return get_object_or_404(bookings, id=id, user=request.headers.get("X-User-Id"))


@require_GET
def health(request: HttpRequest) -> JsonResponse:
    return JsonResponse({})


@require_POST
def create_event(request: HttpRequest) -> JsonResponse:
    token = os.environ.get("LASTSEAT_ADMIN_TOKEN")
    if not token or request.headers.get("Authorization") != f"Bearer {token}":
        return refuse(401, "bad_token")
    terms = body_of(request)
    parts = re.findall(r"(\d+(?:\.\d+)?)(us|ms|s|m|h)", terms.get("holdFor", "10m"))
    hold_for = timedelta(**{UNITS[unit]: float(count) for count, unit in parts})
    extras = terms.get("limit") or terms.get("roomSize") or terms.get("onDecline") == "release"
    if extras or not hold_for or not terms.get("seatCodes"):
        return refuse(400, "not_offered")
    with transaction.atomic():
        event = Event.objects.create(price=terms.get("price", 5000), hold_for=hold_for)
        Seat.objects.bulk_create(Seat(event=event, code=code) for code in terms["seatCodes"])
    return JsonResponse({"eventId": event.id}, status=201)


@require_GET
def seat_map(request: HttpRequest, id: int) -> JsonResponse:
    taken = Exists(Booking.objects.filter(HAS_ITS_SEAT, seat=OuterRef("id")))
    seats = Seat.objects.filter(event=id).annotate(taken=taken).order_by("id")
    if not seats:
        return refuse(404, "no_such_event")
    return JsonResponse({"seats": [{"seatCode": s.code, "available": not s.taken} for s in seats]})


@require_POST
def hold_seat(request: HttpRequest) -> JsonResponse:
    user = request.headers.get("X-User-Id")
    if not user:
        return refuse(401, "no_user")
    wanted = body_of(request)
    if "seatCode" not in wanted:
        return refuse(400, "one_seat_only")
    key = request.headers.get("Idempotency-Key") or uuid4().hex
    with transaction.atomic():
        seats = Seat.objects.select_related("event").select_for_update(of=["self"])
        seat = get_object_or_404(seats, event=wanted.get("eventId"), code=wanted["seatCode"])
        if not seat.booking_set.filter(HAS_ITS_SEAT).exists():
            deadline = Now() + seat.event.hold_for
            new = Booking(seat=seat, user=user, idempotency_key=key, expires_at=deadline)
            Booking.objects.bulk_create([new], ignore_conflicts=True)
    # The booking may be this request's, or that of an earlier copy.
    booking = Booking.objects.select_related("seat").filter(user=user, idempotency_key=key).first()
    if not booking:
        return refuse(409, "seat_taken")
    if booking.seat != seat:
        return refuse(422, "key_reused")
    return show(booking, 201) if booking.holding else refuse(409, "hold_over")


@require_http_methods(["GET", "DELETE"])
def show_or_release(request: HttpRequest, id: int) -> JsonResponse:
    booking = own_booking(request, id)
    if request.method == "GET":
        return show(booking)
    Booking.objects.filter(id=id, status="held").update(status="released")
    booking = own_booking(request, id)
    return refuse(409, "already_sold") if booking.status == "sold" else show(booking)


@require_POST
def pay(request: HttpRequest, id: int) -> JsonResponse:
    """The buyer confirms the payment at the provider, as a browser does with Stripe.js."""
    booking = own_booking(request, id)
    if not booking.holding:
        return refuse(409, "hold_over")
    if not booking.payment_id:
        start_payment(booking)
    return JsonResponse({"paymentId": booking.payment_id, "clientSecret": booking.client_secret})


@require_POST
def return_from_paying(request: HttpRequest, id: int) -> JsonResponse:
    booking = own_booking(request, id)
    if booking.payment_id and booking.status != "sold":
        check_payment(booking)
        booking = own_booking(request, id)
    return show(booking)


@require_POST
def receive_webhook(request: HttpRequest) -> JsonResponse:
    if not is_signed(request.headers.get("Stripe-Signature", ""), request.body):
        return refuse(400, "bad_signature")
    event = body_of(request)
    if event["type"] == "payment_intent.succeeded":
        fulfil(event["data"]["object"]["id"])
    return JsonResponse({})
