package shop;

import com.google.gson.Gson;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import shop.Server.Reply;
import shop.Server.Request;
import shop.Server.Route;

/** What each route does. */
final class Routes {

  record NewEvent(
    String[] seatCodes,
    int price,
    String holdFor,
    int limit,
    int roomSize,
    String onDecline
  ) {}

  record Hold(int eventId, String seatCode) {}

  record Webhook(String type, Map<String, Provider.Intent> data) {}

  interface BookingRoute {
    Reply answer(Booking booking) throws Exception;
  }

  static final Gson GSON = new Gson();
  static final Map<String, Route> ALL = Map.of(
    "GET /healthz",
    request -> new Reply(200, Map.of()),
    "POST /api/admin/events",
    Routes::createEvent,
    "GET /api/events/ID/seats",
    Routes::seatMap,
    "POST /api/bookings/holds",
    Routes::holdSeat,
    "POST /api/webhooks/payments",
    Routes::receiveWebhook,
    "GET /api/bookings/ID",
    forOwner(booking -> show(200, booking)),
    "DELETE /api/bookings/ID",
    forOwner(Routes::release),
    "POST /api/bookings/ID/payment",
    forOwner(Routes::pay),
    "POST /api/bookings/ID/return",
    forOwner(Routes::returnFromPaying)
  );

  private Routes() {}

  private static Reply show(int status, Booking booking) {
    var ticket = Map.of("ticketId", booking.id(), "seatCode", booking.seatCode());
    return new Reply(
      status,
      Map.of(
        "bookingId",
        booking.id(),
        "status",
        booking.status(),
        "expiresAt",
        booking.expiresAt().toString(),
        "tickets",
        booking.is("sold") ? List.of(ticket) : List.of()
      )
    );
  }

  private static Reply createEvent(Request request) throws SQLException {
    String token = System.getenv("LASTSEAT_ADMIN_TOKEN");
    if (token == null || !request.header("Authorization").equals("Bearer " + token)) {
      return Reply.refusal(401, "bad_token");
    }
    var event = GSON.fromJson(request.body(), NewEvent.class);
    if (
      event.seatCodes == null ||
      event.limit != 0 ||
      event.roomSize != 0 ||
      "release".equals(event.onDecline)
    ) {
      return Reply.refusal(400, "not_offered");
    }
    String insert = """
    WITH event AS (INSERT INTO events (price, hold_for) VALUES (?, ?::interval) RETURNING id),
    seats AS (INSERT INTO seats (event_id, code) SELECT id, unnest(?::text[]) FROM event)
    SELECT id FROM event
    """;
    var ids = Database.connected(db ->
      Database.query(db, insert, row -> row.getInt(1), event.price, event.holdFor, event.seatCodes)
    );
    return new Reply(201, Map.of("eventId", ids.get(0)));
  }

  private static Reply seatMap(Request request) throws SQLException {
    var taken = Booking.where("event_id = ? AND status IN ('held', 'sold')", request.id())
      .stream()
      .filter(booking -> booking.is("held", "sold"))
      .map(Booking::seatCode)
      .toList();
    var codes = Database.connected(db ->
      Database.query(
        db,
        "SELECT code FROM seats WHERE event_id = ? ORDER BY id",
        row -> row.getString(1),
        request.id()
      )
    );
    var seats = codes
      .stream()
      .map(code -> Map.of("seatCode", code, "available", !taken.contains(code)))
      .toList();
    return seats.isEmpty()
      ? Reply.refusal(404, "no_such_event")
      : new Reply(200, Map.of("seats", seats));
  }

  private static Reply holdSeat(Request request) throws SQLException {
    String user = request.header("X-User-Id");
    if (user.isEmpty()) {
      return Reply.refusal(401, "no_user");
    }
    var hold = GSON.fromJson(request.body(), Hold.class);
    if (hold.seatCode == null) {
      return Reply.refusal(400, "one_seat_only");
    }
    String given = request.header("Idempotency-Key");
    String key = given.isEmpty() ? UUID.randomUUID().toString() : given;
    String lock = "SELECT id FROM seats WHERE event_id = ? AND code = ? FOR UPDATE";
    String insert = """
    INSERT INTO bookings (seat_id, user_id, idempotency_key, expires_at)
    SELECT ?, ?, ?, statement_timestamp() + hold_for FROM events WHERE id = ?
    ON CONFLICT (user_id, idempotency_key) DO NOTHING
    """;
    return Database.transaction(db -> {
      var seats = Database.query(db, lock, row -> row.getInt(1), hold.eventId, hold.seatCode);
      if (seats.isEmpty()) {
        return Reply.refusal(404, "no_such_seat");
      }
      int seat = seats.get(0);
      if (
        Booking.where(db, "seat_id = ?", seat)
          .stream()
          .noneMatch(b -> b.is("held", "sold"))
      ) {
        Database.update(db, insert, seat, user, key, hold.eventId);
      }
      // The booking may be this request's, or that of an earlier copy.
      var bookings = Booking.where(db, "user_id = ? AND idempotency_key = ?", user, key);
      if (bookings.isEmpty()) {
        return Reply.refusal(409, "seat_taken");
      }
      Booking booking = bookings.get(0);
      if (booking.seatId() != seat) {
        return Reply.refusal(422, "key_reused");
      }
      return booking.is("held") ? show(201, booking) : Reply.refusal(409, "hold_over");
    });
  }

  private static Reply receiveWebhook(Request request) throws Exception {
    if (!Provider.isSigned(request.header("Stripe-Signature"), request.body())) {
      return Reply.refusal(400, "bad_signature");
    }
    var event = GSON.fromJson(request.body(), Webhook.class);
    if (event.type.equals("payment_intent.succeeded")) {
      Payments.fulfil(event.data.get("object").id());
    }
    return new Reply(200, Map.of());
  }

  private static Route forOwner(BookingRoute route) {
    return request -> {
      var found = Booking.where(
        "b.id = ? AND user_id = ?",
        request.id(),
        request.header("X-User-Id")
      );
      return found.isEmpty() ? Reply.refusal(404, "no_such_booking") : route.answer(found.get(0));
    };
  }

  private static Reply release(Booking booking) throws SQLException {
    Database.update(
      "UPDATE bookings SET status = 'released' WHERE id = ? AND status = 'held'",
      booking.id()
    );
    Booking after = booking.reload();
    return after.is("sold") ? Reply.refusal(409, "already_sold") : show(200, after);
  }

  /** The buyer confirms the payment at the provider, as a browser does with Stripe.js. */
  private static Reply pay(Booking booking) throws Exception {
    if (!booking.is("held")) {
      return Reply.refusal(409, "hold_over");
    }
    Booking paying = booking.paymentId() == null ? Payments.start(booking) : booking;
    return new Reply(
      200,
      Map.of("paymentId", paying.paymentId(), "clientSecret", paying.clientSecret())
    );
  }

  private static Reply returnFromPaying(Booking booking) throws Exception {
    if (booking.paymentId() != null && !booking.is("sold")) {
      Payments.check(booking);
    }
    return show(200, booking.reload());
  }
}
