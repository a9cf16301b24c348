package shop;

import java.io.IOException;
import java.sql.SQLException;

/** From a payment to its ticket or its refund. */
final class Payments {

  private Payments() {}

  /** Two clicks may each create a PaymentIntent. Only the one stored is shown, and can be paid. */
  static Booking start(Booking booking) throws Exception {
    String form =
      "amount=" + booking.price() + "&currency=usd&metadata[booking_id]=" + booking.id();
    var intent = Provider.call("POST", "/v1/payment_intents", form);
    Database.update(
      "UPDATE bookings SET payment_id = ?, client_secret = ? WHERE id = ? AND payment_id IS NULL",
      intent.id(),
      intent.clientSecret(),
      booking.id()
    );
    return booking.reload();
  }

  /**
   * Sells the seat, or if the hold is over, leaves a refund to the reconciler. It is safe to repeat,
   * and another shop's payment matches no booking.
   */
  static void fulfil(String paymentId) throws SQLException {
    Database.transaction(db -> {
      Database.query(
        db,
        "SELECT id FROM seats WHERE id = (SELECT seat_id FROM bookings WHERE payment_id = ?) FOR UPDATE",
        row -> null,
        paymentId
      );
      for (Booking booking : Booking.where(db, "payment_id = ? FOR UPDATE OF b", paymentId)) {
        if (!booking.is("sold", "refunded")) {
          String status = booking.is("held") ? "sold" : "refunded";
          Database.update(db, "UPDATE bookings SET status = ? WHERE id = ?", status, booking.id());
        }
      }
      return null;
    });
  }

  /** Asks the provider, since a webhook may be late or lost. */
  static String check(Booking booking) throws Exception {
    var intent = Provider.call("GET", "/v1/payment_intents/" + booking.paymentId(), "");
    if (intent.status().equals("succeeded")) {
      fulfil(intent.id());
    }
    return intent.status();
  }

  /** Follows up each unfinished payment. Whatever fails waits for the next round. */
  static void reconcile() {
    String unfinished = "payment_id IS NOT NULL AND status <> 'sold' AND NOT payment_undone";
    try {
      for (Booking booking : Booking.where(unfinished + " ORDER BY b.id")) {
        try {
          if (booking.is("refunded") ? refund(booking) : cancelIfOver(booking)) {
            Database.update("UPDATE bookings SET payment_undone = true WHERE id = ?", booking.id());
          }
        } catch (Exception e) {
          System.err.println("booking " + booking.id() + ": " + e);
        }
      }
    } catch (SQLException | RuntimeException e) {
      System.err.println("reconciler: " + e);
    }
  }

  private static boolean cancelIfOver(Booking booking) throws Exception {
    String status = check(booking);
    if (status.equals("requires_payment_method") && booking.is("released")) {
      status = Provider.call(
        "POST",
        "/v1/payment_intents/" + booking.paymentId() + "/cancel",
        ""
      ).status();
    }
    return status.equals("canceled");
  }

  /** A whole payment cannot be refunded twice, so this needs no idempotency key. */
  private static boolean refund(Booking booking) throws Exception {
    try {
      Provider.call("POST", "/v1/refunds", "payment_intent=" + booking.paymentId());
    } catch (IOException e) {
      if (!e.toString().contains("charge_already_refunded")) {
        throw e;
      }
    }
    return true;
  }
}
