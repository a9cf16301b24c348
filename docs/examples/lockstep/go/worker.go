package main

import (
	"log"
	"os"
	"strconv"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/lib/pq"
)

var jobs = redis.Pool{MaxIdle: 4, Dial: func() (redis.Conn, error) {
	return redis.DialURL(os.Getenv("REDIS_URL"), redis.DialConnectTimeout(2*time.Second))
}}

// settleSoon has the worker cancel or refund a payment. If the job is lost, the reconciler does it.
func settleSoon(b booking) {
	conn := jobs.Get()
	defer conn.Close()
	if _, err := redis.DoWithTimeout(conn, 2*time.Second, "LPUSH", "settle", b.id); err != nil {
		log.Print("queueing a job: ", err)
	}
}

func takeJobs() {
	for {
		conn := jobs.Get()
		job, err := redis.Strings(redis.DoWithTimeout(conn, 40*time.Second, "BRPOP", "settle", 30))
		conn.Close()
		if err == nil {
			id, _ := strconv.Atoi(job[1])
			err = settle(id)
		}
		if err != nil && err != redis.ErrNil {
			log.Print("doing a job: ", err)
			time.Sleep(time.Second)
		}
	}
}

// reconcileForever follows up each unfinished payment. Whatever fails waits for the next round.
func reconcileForever() {
	seconds, err := strconv.Atoi(os.Getenv("RECONCILE_SECONDS"))
	if err != nil {
		seconds = 30
	}
	for {
		time.Sleep(time.Duration(seconds) * time.Second)
		var ids pq.Int64Array
		err := db.QueryRow(`
			SELECT array_agg(id ORDER BY id) FROM bookings
			WHERE payment_id IS NOT NULL AND status <> 'sold' AND NOT payment_undone
				AND (status = 'refunded' OR payment_id NOT IN (SELECT payment_id FROM claimed_events))`).Scan(&ids)
		if err != nil {
			log.Print("reconciler: ", err)
		}
		for _, id := range ids {
			if err := settle(int(id)); err != nil {
				log.Printf("booking %d: %v", id, err)
			}
		}
	}
}
