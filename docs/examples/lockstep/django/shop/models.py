from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

# Nothing is written when a hold lapses. Now() is the database's time at each statement.
HOLDING = Q(status="held", expires_at__gt=Now())
HAS_ITS_SEAT = HOLDING | Q(status="sold")
UNFINISHED = Q(payment_id__isnull=False, payment_undone=False) & ~Q(status="sold")


class Event(models.Model):
    price = models.PositiveIntegerField()
    hold_for = models.DurationField()


class Seat(models.Model):
    event = models.ForeignKey(Event, models.PROTECT)
    code = models.TextField()

    class Meta:
        unique_together = [("event", "code")]


class BookingManager(models.Manager):
    def get_queryset(self) -> models.QuerySet:
        holding = models.ExpressionWrapper(HOLDING, models.BooleanField())
        return super().get_queryset().annotate(holding=holding)


class Booking(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    seat = models.ForeignKey(Seat, models.PROTECT)
    user = models.TextField()
    idempotency_key = models.TextField()
    status = models.TextField(default="held")  # or sold, released, refunded
    expires_at = models.DateTimeField()
    payment_id = models.TextField(null=True, unique=True)
    client_secret = models.TextField(default="")
    payment_undone = models.BooleanField(default=False)  # Cancelled or refunded.

    objects = BookingManager()

    def state(self) -> str:
        return "released" if self.status == "held" and not self.holding else self.status

    class Meta:
        unique_together = [("user", "idempotency_key")]
        indexes = [models.Index(name="unfinished", fields=["id"], condition=UNFINISHED)]
