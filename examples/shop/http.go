package main

import (
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

type shop struct {
	orders   *store.OrdersRepository
	products *store.ProductsRepository
	now      func() time.Time
}

func newShop(orders *store.OrdersRepository, products *store.ProductsRepository, now func() time.Time) http.Handler {
	s, mux := shop{orders, products, now}, http.NewServeMux()
	const order = "/customers/{customer}/orders/{order}"
	mux.Handle("PUT "+order, serve(http.StatusCreated, s.placeOrder))
	mux.Handle("GET "+order, serve(http.StatusOK, s.getOrder))
	mux.Handle("DELETE "+order, serve(http.StatusOK, s.cancelOrder))
	mux.Handle("POST "+order+"/payment", serve(http.StatusOK, s.payOrder))
	mux.Handle("POST "+order+"/shipment", serve(http.StatusOK, s.shipOrder))
	mux.Handle("GET /customers/{customer}/orders", serve(http.StatusOK, s.listOrders))
	mux.Handle("GET /to-ship", serve(http.StatusOK, s.listToShip))
	return http.MaxBytesHandler(mux, 64<<10)
}

// refusal is an error that the client caused, and may be told about.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

// serve writes a handler's result, or its error, as JSON.
func serve[V any](status int, handle func(*http.Request) (V, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result, err := handle(r)
		if err != nil {
			refused := explain(err)
			writeJSON(w, refused.status, map[string]string{"error": refused.message})
			return
		}
		writeJSON(w, status, result)
	}
}

func explain(err error) refusal {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused
	}
	switch {
	case errors.Is(err, datastore.ErrNotFound):
		return refusal{http.StatusNotFound, "no such order"}
	case errors.Is(err, datastore.ErrInvalidCursor):
		return refusal{http.StatusBadRequest, "the cursor is not from this list"}
	case errors.Is(err, datastore.ErrInvalidArgument):
		return refusal{http.StatusBadRequest, "an id or a value is empty, too long or not text"}
	default:
		log.Print(err)
		return refusal{http.StatusServiceUnavailable, "the request may not have been carried out"}
	}
}

// conflict words a failed precondition for the client.
func conflict(err error, message string) error {
	if errors.Is(err, datastore.ErrConditionFailed) {
		return refusal{http.StatusConflict, message}
	}
	return err
}

func readJSON[V any](r *http.Request) (body V, err error) {
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return body, refusal{http.StatusBadRequest, "the body is not the expected JSON: " + err.Error()}
	}
	return body, nil
}

func writeJSON[V any](w http.ResponseWriter, status int, body V) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		log.Print(err)
	}
}
