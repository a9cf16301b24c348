from django.urls import path

from . import views

urlpatterns = [
    path("sign-in", views.sign_in),
    path("events/<int:id>", views.seat_map),
    path("events/<int:id>/hold", views.hold_seat),
    path("bookings/<uuid:id>", views.show),
    path("bookings/<uuid:id>/release", views.release),
    path("bookings/<uuid:id>/pay", views.pay),
    path("bookings/<uuid:id>/paid", views.return_from_paying),
    path("stripe", views.receive_webhook),
]
