from django.urls import path

from . import views

urlpatterns = [
    path("healthz", views.health),
    path("api/admin/events", views.create_event),
    path("api/events/<int:id>/seats", views.seat_map),
    path("api/bookings/holds", views.hold_seat),
    path("api/bookings/<int:id>", views.show_or_release),
    path("api/bookings/<int:id>/payment", views.pay),
    path("api/bookings/<int:id>/return", views.return_from_paying),
    path("api/webhooks/payments", views.receive_webhook),
]
