package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
)

// playDemo sends the requests of one customer's visit, and prints each with its reply.
func playDemo(out io.Writer, shop http.Handler) error {
	orders := "/customers/" + strings.ToLower(rand.Text()[:6]) + "/orders" // A real store remembers the last visit.
	const basket = `{"lines":[{"sku":"tea","quantity":2},{"sku":"mug","quantity":1}]}`
	for _, step := range []struct {
		title, method, path, body string
		want                      int
	}{
		{"Place an order", "PUT", orders + "/1001", basket, http.StatusCreated},
		{"A repeated request does not order twice", "PUT", orders + "/1001", basket, http.StatusConflict},
		{"Pay", "POST", orders + "/1001/payment", "", http.StatusOK},
		{"Nor can it be paid twice", "POST", orders + "/1001/payment", "", http.StatusConflict},
		{"The warehouse finds it through an index", "GET", "/to-ship", "", http.StatusOK},
		{"Ship it", "POST", orders + "/1001/shipment", `{"trackingCode":"T-4711"}`, http.StatusOK},
	} {
		reply := send(shop, step.method, step.path, step.body)
		if _, err := fmt.Fprintf(out, "# %s\n%s %s %s\n%d %s\n", step.title, step.method, step.path, step.body, reply.Code, reply.Body); err != nil {
			return err
		}
		if reply.Code != step.want {
			return fmt.Errorf("%s: got status %d, want %d", step.title, reply.Code, step.want)
		}
	}
	return nil
}

func send(shop http.Handler, method, path, body string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	shop.ServeHTTP(reply, httptest.NewRequest(method, path, strings.NewReader(body)))
	return reply
}
