package main

import (
	"database/sql"
	"time"
)

// A booking is a row of current_bookings.
type booking struct {
	id, seatID, price       int
	seatCode, status        string
	paymentID, clientSecret string
	expiresAt               time.Time
}

func findBooking(where string, args ...any) (b booking, err error) {
	err = db.QueryRow(`
		SELECT id, seat_id, price, code, status,
			coalesce(payment_id, ''), coalesce(client_secret, ''), expires_at
		FROM current_bookings WHERE `+where, args...).Scan(
		&b.id, &b.seatID, &b.price, &b.seatCode, &b.status,
		&b.paymentID, &b.clientSecret, &b.expiresAt)
	return b, err
}

// holdIfFree does nothing if the seat is taken, or if the buyer has used the key before.
func holdIfFree(seatID int, user, key string) error {
	return transaction(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`SELECT id FROM seats WHERE id = $1 FOR UPDATE`, seatID); err != nil {
			return err
		}
		_, err := tx.Exec(`
			INSERT INTO bookings (seat_id, user_id, idempotency_key, expires_at)
			SELECT seats.id, $2, $3, statement_timestamp() + hold_for
			FROM seats JOIN events ON events.id = event_id
			WHERE seats.id = $1 AND NOT EXISTS (SELECT FROM taken_seats WHERE seat_id = $1)
			ON CONFLICT (user_id, idempotency_key) DO NOTHING`, seatID, user, key)
		return err
	})
}
