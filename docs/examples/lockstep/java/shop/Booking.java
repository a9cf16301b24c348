package shop;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** A booking as it was at readAt, by the database's clock. The bug and its mend come first. */
record Booking(
  int id,
  int seatId,
  String seatCode,
  int price,
  String storedStatus,
  Instant expiresAt,
  Instant readAt,
  String paymentId,
  String clientSecret
) {
  /** The bug: an instance whose clock is fast gives away a seat that is still held. */
  private boolean lapsedByOwnClock() {
    return !Instant.now().isBefore(expiresAt);
  }

  /** The mend: the clock that set the deadline judges it. */
  private boolean lapsedByDatabaseClock() {
    return !readAt.isBefore(expiresAt);
  }

  /** Nothing is written when a hold lapses. */
  String status() {
    boolean lapsed = System.getenv("MENDED") != null ? lapsedByDatabaseClock() : lapsedByOwnClock();
    return storedStatus.equals("held") && lapsed ? "released" : storedStatus;
  }

  boolean is(String... statuses) {
    return List.of(statuses).contains(status());
  }

  static List<Booking> where(Connection db, String condition, Object... values)
    throws SQLException {
    // now() would be the time before any wait for a lock.
    String select = """
    SELECT b.*, code, price, statement_timestamp() AS read_at
    FROM bookings b JOIN seats s ON s.id = seat_id JOIN events e ON e.id = event_id
    """;
    return Database.query(
      db,
      select + "WHERE " + condition,
      row ->
        new Booking(
          row.getInt("id"),
          row.getInt("seat_id"),
          row.getString("code"),
          row.getInt("price"),
          row.getString("status"),
          row.getTimestamp("expires_at").toInstant(),
          row.getTimestamp("read_at").toInstant(),
          row.getString("payment_id"),
          row.getString("client_secret")
        ),
      values
    );
  }

  static List<Booking> where(String condition, Object... values) throws SQLException {
    return Database.connected(db -> where(db, condition, values));
  }

  Booking reload() throws SQLException {
    return where("b.id = ?", id).get(0);
  }
}
