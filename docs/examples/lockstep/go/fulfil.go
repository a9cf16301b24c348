package main

import (
	"database/sql"
	"os"
)

// The bug: after a crash between the two transactions, every retry finds the event claimed.
func claimThenFulfil(paymentID string) error {
	claimed, err := claimEvent(db, paymentID)
	if !claimed {
		return err
	}
	return transaction(func(tx *sql.Tx) error { return fulfil(tx, paymentID) })
}

// The mend: the claim and the ticket are committed together.
func claimAndFulfil(paymentID string) error {
	return transaction(func(tx *sql.Tx) error {
		claimed, err := claimEvent(tx, paymentID)
		if !claimed {
			return err
		}
		return fulfil(tx, paymentID)
	})
}

func paymentSucceeded(paymentID string) error {
	if os.Getenv("MENDED") != "" {
		return claimAndFulfil(paymentID)
	}
	return claimThenFulfil(paymentID)
}

type execer interface {
	Exec(query string, args ...any) (sql.Result, error)
}

// claimEvent is true once for each of this shop's payments, and never for another shop's.
func claimEvent(on execer, paymentID string) (bool, error) {
	result, err := on.Exec(`
		INSERT INTO claimed_events SELECT payment_id FROM bookings WHERE payment_id = $1
		ON CONFLICT DO NOTHING`, paymentID)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows == 1, err
}

// fulfil sells the seat, or if the hold is over, leaves a refund to the worker.
func fulfil(tx *sql.Tx, paymentID string) error {
	_, err := tx.Exec(`
		SELECT id FROM seats WHERE id = (SELECT seat_id FROM bookings WHERE payment_id = $1)
		FOR UPDATE`, paymentID)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`
		UPDATE bookings SET status = CASE
			WHEN status = 'held' AND expires_at > statement_timestamp() THEN 'sold' ELSE 'refunded' END
		WHERE payment_id = $1`, paymentID)
	return err
}
