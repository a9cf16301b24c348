// A ticket shop on PostgreSQL, with a worker that takes jobs from Redis. Its bug is in fulfil.go.
package main

import (
	"database/sql"
	"log"
	"net/http"
	"os"

	_ "github.com/lib/pq"
)

var db *sql.DB

func main() {
	var err error
	// The address comes from PGHOST and its like. The last setting stops an instance that hangs
	// from keeping a seat locked.
	db, err = sql.Open("postgres", "connect_timeout=10 idle_in_transaction_session_timeout=20s")
	if err != nil {
		log.Fatal(err)
	}
	db.SetMaxOpenConns(10)
	db.SetMaxIdleConns(10)

	if len(os.Args) > 1 && os.Args[1] == "worker" {
		go takeJobs()
		reconcileForever()
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(serve)))
}

func transaction(work func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}
