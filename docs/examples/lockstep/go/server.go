package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"regexp"

	"github.com/lib/pq"
)

type object = map[string]any

type request struct {
	http.Header
	id   string // The number in the path.
	body []byte
}

// A route gives a status, and a body to send as JSON.
type route func(request) (int, any)

func refuse(status int, code string) (int, any) { return status, object{"error": code} }

func fail(err error) (int, any) {
	if errors.Is(err, sql.ErrNoRows) {
		return refuse(404, "not_found")
	}
	// PostgreSQL's classes 22 and 23 are bad values and broken constraints.
	if e, ok := err.(*pq.Error); ok && (e.Code.Class() == "22" || e.Code.Class() == "23") {
		return refuse(400, "bad_request")
	}
	log.Print(err)
	return refuse(503, "unavailable")
}

var number = regexp.MustCompile(`\d{1,9}`)

func answer(r *http.Request) (int, any) {
	handle := routes[r.Method+" "+number.ReplaceAllString(r.URL.Path, "ID")]
	if handle == nil {
		return refuse(404, "not_found")
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return fail(err)
	}
	return handle(request{r.Header, number.FindString(r.URL.Path), body})
}

func serve(w http.ResponseWriter, r *http.Request) {
	status, body := answer(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(body)
}
