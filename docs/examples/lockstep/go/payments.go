package main

import (
	"net/url"
	"strconv"
)

// Two clicks may each create a PaymentIntent. Only the one stored is shown, so only it can be paid.
func startPayment(b *booking) error {
	intent, err := callProvider("POST", "/v1/payment_intents", url.Values{
		"amount":               {strconv.Itoa(b.price)},
		"currency":             {"usd"},
		"metadata[booking_id]": {strconv.Itoa(b.id)},
	})
	if err != nil {
		return err
	}
	return db.QueryRow(`
		UPDATE bookings SET payment_id = coalesce(payment_id, $2), client_secret = coalesce(client_secret, $3)
		WHERE id = $1 RETURNING payment_id, client_secret`,
		b.id, intent.ID, intent.ClientSecret).Scan(&b.paymentID, &b.clientSecret)
}

// checkPayment asks the provider, since a webhook may be late or lost.
func checkPayment(b booking) (stripeReply, error) {
	intent, err := callProvider("GET", "/v1/payment_intents/"+b.paymentID, nil)
	if err == nil && intent.Status == "succeeded" {
		err = paymentSucceeded(b.paymentID)
	}
	return intent, err
}

// settle takes a booking's payment a step towards its end. It is safe to repeat.
func settle(id int) error {
	b, err := findBooking("id = $1", id)
	if err != nil {
		return err
	}
	if b.status == "refunded" {
		// A whole payment cannot be refunded twice, so this needs no idempotency key.
		reply, err := callProvider("POST", "/v1/refunds", url.Values{"payment_intent": {b.paymentID}})
		if err != nil && reply.Error.Code != "charge_already_refunded" {
			return err
		}
	} else {
		intent, err := checkPayment(b)
		if intent.Status == "requires_payment_method" && b.status == "released" {
			intent, err = callProvider("POST", "/v1/payment_intents/"+b.paymentID+"/cancel", nil)
		}
		if intent.Status != "canceled" {
			return err
		}
	}
	_, err = db.Exec(`UPDATE bookings SET payment_undone = true WHERE id = $1`, id)
	return err
}
