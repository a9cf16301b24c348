package main

import (
	"database/sql"
	"encoding/json"
	"os"

	"github.com/lib/pq"
)

var routes = map[string]route{
	"GET /healthz":                  func(request) (int, any) { return 200, object{} },
	"POST /api/admin/events":        createEvent,
	"GET /api/events/ID/seats":      seatMap,
	"POST /api/bookings/holds":      holdSeat,
	"POST /api/webhooks/payments":   receiveWebhook,
	"GET /api/bookings/ID":          forOwner(func(b booking) (int, any) { return 200, view(b) }),
	"DELETE /api/bookings/ID":       forOwner(release),
	"POST /api/bookings/ID/payment": forOwner(pay),
	"POST /api/bookings/ID/return":  forOwner(returnFromPaying),
}

func view(b booking) object {
	tickets := []object{}
	if b.status == "sold" {
		tickets = append(tickets, object{"ticketId": b.id, "seatCode": b.seatCode})
	}
	return object{"bookingId": b.id, "status": b.status, "expiresAt": b.expiresAt.UTC(), "tickets": tickets}
}

func createEvent(r request) (int, any) {
	if token := os.Getenv("LASTSEAT_ADMIN_TOKEN"); token == "" || r.Get("Authorization") != "Bearer "+token {
		return refuse(401, "bad_token")
	}
	e := struct {
		SeatCodes              pq.StringArray
		Price, Limit, RoomSize int
		HoldFor, OnDecline     string
	}{Price: 5000, HoldFor: "10m"}
	err := json.Unmarshal(r.body, &e)
	if err != nil || len(e.SeatCodes) == 0 || e.Limit != 0 || e.RoomSize != 0 || e.OnDecline == "release" {
		return refuse(400, "not_offered")
	}
	var id int
	err = db.QueryRow(`
		WITH event AS (INSERT INTO events (price, hold_for) VALUES ($1, $2) RETURNING id),
		seats AS (INSERT INTO seats (event_id, code) SELECT id, unnest($3::text[]) FROM event)
		SELECT id FROM event`, e.Price, e.HoldFor, e.SeatCodes).Scan(&id)
	if err != nil {
		return fail(err)
	}
	return 201, object{"eventId": id}
}

func seatMap(r request) (int, any) {
	var seats []byte
	err := db.QueryRow(`
		SELECT json_agg(json_build_object('seatCode', code,
			'available', NOT EXISTS (SELECT FROM taken_seats WHERE seat_id = id)) ORDER BY id)
		FROM seats WHERE event_id = $1 GROUP BY event_id`, r.id).Scan(&seats)
	if err != nil {
		return fail(err)
	}
	return 200, object{"seats": json.RawMessage(seats)}
}

func holdSeat(r request) (int, any) {
	user := r.Get("X-User-Id")
	if user == "" {
		return refuse(401, "no_user")
	}
	var wanted struct {
		EventID  int
		SeatCode string
	}
	if json.Unmarshal(r.body, &wanted) != nil || wanted.SeatCode == "" {
		return refuse(400, "one_seat_only")
	}
	var seatID int
	var key string
	err := db.QueryRow(`
		SELECT id, coalesce(nullif($3, ''), gen_random_uuid()::text) FROM seats WHERE event_id = $1 AND code = $2`,
		wanted.EventID, wanted.SeatCode, r.Get("Idempotency-Key")).Scan(&seatID, &key)
	if err == nil {
		err = holdIfFree(seatID, user, key)
	}
	if err != nil {
		return fail(err)
	}
	// The booking may be this request's, or that of an earlier copy.
	switch b, err := findBooking("user_id = $1 AND idempotency_key = $2", user, key); {
	case err == sql.ErrNoRows:
		return refuse(409, "seat_taken")
	case err != nil:
		return fail(err)
	case b.seatID != seatID:
		return refuse(422, "key_reused")
	case b.status != "held":
		return refuse(409, "hold_over")
	default:
		return 201, view(b)
	}
}

func receiveWebhook(r request) (int, any) {
	var event struct {
		Type string
		Data struct{ Object struct{ ID string } }
	}
	if !isSigned(r.Get("Stripe-Signature"), r.body) || json.Unmarshal(r.body, &event) != nil {
		return refuse(400, "bad_signature")
	}
	if event.Type == "payment_intent.succeeded" {
		if err := paymentSucceeded(event.Data.Object.ID); err != nil {
			return fail(err)
		}
		if late, err := findBooking("payment_id = $1 AND status = 'refunded'", event.Data.Object.ID); err == nil {
			settleSoon(late)
		}
	}
	return 200, object{}
}

func forOwner(handle func(booking) (int, any)) route {
	return func(r request) (int, any) {
		b, err := findBooking("id = $1 AND user_id = $2", r.id, r.Get("X-User-Id"))
		if err != nil {
			return fail(err)
		}
		return handle(b)
	}
}

func release(b booking) (int, any) {
	_, err := db.Exec(`UPDATE bookings SET status = 'released' WHERE id = $1 AND status = 'held'`, b.id)
	if err == nil {
		b, err = findBooking("id = $1", b.id)
	}
	if err != nil {
		return fail(err)
	}
	if b.status == "sold" {
		return refuse(409, "already_sold")
	}
	if b.paymentID != "" {
		settleSoon(b)
	}
	return 200, view(b)
}

// The buyer confirms the payment at the provider, as a browser does with Stripe.js.
func pay(b booking) (int, any) {
	if b.status != "held" {
		return refuse(409, "hold_over")
	}
	if b.paymentID == "" {
		if err := startPayment(&b); err != nil {
			return fail(err)
		}
	}
	return 200, object{"paymentId": b.paymentID, "clientSecret": b.clientSecret}
}

func returnFromPaying(b booking) (int, any) {
	if b.paymentID == "" || b.status == "sold" {
		return 200, view(b)
	}
	_, err := checkPayment(b)
	if err == nil {
		b, err = findBooking("id = $1", b.id)
	}
	if err != nil {
		return fail(err)
	}
	return 200, view(b)
}
