import os
import time

from django.core.management.base import BaseCommand
from django.db import Error, connection

from shop.models import UNFINISHED, Booking
from shop.payments import settle


class Command(BaseCommand):
    help = "Follows up each unfinished payment, for ever. Whatever fails waits for the next round."

    def handle(self, *args: object, **options: object) -> None:
        while True:
            time.sleep(int(os.environ.get("RECONCILE_SECONDS", 30)))
            try:
                self.reconcile()
            except Error as error:
                self.stderr.write(f"reconciler: {error!r}")
                connection.close()

    def reconcile(self) -> None:
        for booking in Booking.objects.filter(UNFINISHED).order_by("expires_at"):
            try:
                settle(booking)
            except Exception as error:
                self.stderr.write(f"booking {booking.id}: {error!r}")
