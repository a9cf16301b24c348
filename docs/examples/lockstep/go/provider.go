package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

var providerClient = http.Client{Timeout: 5 * time.Second}

// A stripeReply has the fields of a PaymentIntent or an error that this shop reads.
type stripeReply struct {
	ID, Status   string
	ClientSecret string `json:"client_secret"`
	Error        struct{ Code string }
}

func callProvider(method, path string, form url.Values) (reply stripeReply, err error) {
	request, err := http.NewRequest(method, os.Getenv("PROVIDER_URL")+path, strings.NewReader(form.Encode()))
	if err != nil {
		return reply, err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("STRIPE_SECRET_KEY"))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := providerClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&reply)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the provider answered %s %s", response.Status, reply.Error.Code)
	}
	return reply, err
}

// isSigned checks a webhook's Stripe-Signature header.
func isSigned(header string, body []byte) bool {
	secret := os.Getenv("STRIPE_WEBHOOK_SECRET")
	fields, _ := url.ParseQuery(strings.ReplaceAll(header, ",", "&"))
	seconds, _ := strconv.ParseInt(fields.Get("t"), 10, 64)
	given, _ := hex.DecodeString(fields.Get("v1"))
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%d.%s", seconds, body)
	return secret != "" && time.Since(time.Unix(seconds, 0)).Abs() <= 5*time.Minute && hmac.Equal(given, mac.Sum(nil))
}
