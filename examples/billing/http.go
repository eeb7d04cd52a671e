package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"

	"github.com/celerity-dsgen/dsgen/examples/billing/ids"
	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

func routes(billing *store.BillingRepository) http.Handler {
	mux, api := http.NewServeMux(), api{billing}
	const tenant, customer = "/tenants/{tenant}", "/tenants/{tenant}/customers/{customer}"
	mux.Handle("PUT "+tenant, serve(http.StatusCreated, api.putTenant))
	mux.Handle("GET "+tenant, serve(http.StatusOK, api.getSummary))
	mux.Handle("DELETE "+tenant, serve(http.StatusOK, api.deleteTenant))
	mux.Handle("POST "+tenant+"/customers", serve(http.StatusCreated, api.postCustomer))
	mux.Handle("GET "+customer, serve(http.StatusOK, api.getCustomer))
	mux.Handle("PATCH "+customer, serve(http.StatusOK, api.patchCustomer))
	mux.Handle("PUT "+customer+"/email", serve(http.StatusOK, api.putEmail))
	mux.Handle("POST "+tenant+"/invoices", serve(http.StatusCreated, api.postInvoice))
	mux.Handle("GET "+tenant+"/invoices", serve(http.StatusOK, api.getInvoices))
	mux.Handle("POST "+tenant+"/invoices/{number}/payment", serve(http.StatusOK, api.postPayment))
	mux.Handle("POST "+tenant+"/transfers", serve(http.StatusOK, api.postTransfer))
	mux.Handle("POST "+tenant+"/usage/{month}", serve(http.StatusOK, api.postUsage))
	mux.Handle("GET "+tenant+"/usage/{month}", serve(http.StatusOK, api.getUsage))
	return http.MaxBytesHandler(mux, 64<<10)
}

// api has the handlers. Each reads a request, and calls a function that knows nothing of HTTP.
type api struct{ billing *store.BillingRepository }

// done is the reply of a handler that has nothing to add.
type done struct{}

func tenantOf(r *http.Request) ids.TenantID { return ids.TenantID(r.PathValue("tenant")) }

// refusal is an error that the client caused, and may be told about.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func statusOf(err error) (status int, message string) {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.status, refused.message
	}
	if invalid, ok := errors.AsType[*datastore.ValidationError](err); ok {
		return http.StatusBadRequest, invalid.Error()
	}
	switch {
	case errors.Is(err, datastore.ErrNotFound):
		return http.StatusNotFound, "not found"
	case errors.Is(err, datastore.ErrConditionFailed), errors.Is(err, datastore.ErrKeyReused):
		return http.StatusConflict, "the request conflicts with an earlier one"
	case errors.Is(err, datastore.ErrInvalidCursor):
		return http.StatusBadRequest, "the cursor is not from this list"
	case errors.Is(err, datastore.ErrInvalidArgument), errors.Is(err, datastore.ErrCannotUpdate):
		return http.StatusBadRequest, "an id or a value is empty, too large or holds a #"
	default:
		log.Print(err)
		return http.StatusServiceUnavailable, "the request may not have been carried out"
	}
}

// serve writes a handler's result, or its error, as JSON.
func serve[V any](status int, handle func(*http.Request) (V, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		result, err := handle(r)
		if err == nil {
			w.WriteHeader(status)
			err = json.NewEncoder(w).Encode(result)
		} else {
			failure, message := statusOf(err)
			w.WriteHeader(failure)
			err = json.NewEncoder(w).Encode(map[string]string{"error": message})
		}
		if err != nil {
			log.Print(err)
		}
	}
}

// readItem reads a body with one of the generated Parse functions.
func readItem[T any](r *http.Request, parse func([]byte) (T, error)) (item T, _ error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return item, refusal{http.StatusBadRequest, err.Error()}
	}
	return parse(body)
}

// readJSON reads a body that is not an item.
func readJSON[V any](r *http.Request) (body V, _ error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil {
		return body, refusal{http.StatusBadRequest, "the body is not the expected JSON: " + err.Error()}
	}
	return body, nil
}
