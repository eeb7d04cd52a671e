package rest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// What the service adds to HTTP's statuses.
const (
	statusRetryWith = 449

	// Of 401.
	subKeysDisabled = 5202

	// Of 403.
	subWriteForbidden    = 3
	subRegionUnavailable = 1008
	subPartitionFull     = 1014
	subTokenCannotManage = 5300
	subFirstRole         = 5301
	subLastRole          = 5306
	subPerimeterDenied   = 5307
	subNotAuthorized     = 5400

	// Of 404.
	subSessionUnavailable = 1002
	subOwnerMissing       = 1003
	subBeingCreated       = 1013
	subContainerReplaced  = 1024
)

// Error is the service's refusal of a request, or of one operation of a batch.
type Error struct {
	Status, Substatus int
	// Operation is the place in a batch of the one that failed, or -1.
	Operation int

	header http.Header
	detail string
}

// Refusal returns the refusal in err, or the zero Error.
func Refusal(err error) Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return *e
	}
	return Error{Operation: -1}
}

// NoItem reports whether the error says that an item is missing, and not its container or the session.
func (e Error) NoItem() bool { return e.Status == http.StatusNotFound && e.Substatus == 0 }

// Missing reports whether the error says that a container or a database does not exist, and is not being created.
func (e Error) Missing() bool {
	return e.Status == http.StatusNotFound && e.Substatus != subBeingCreated
}

func (e *Error) Error() string {
	text := fmt.Sprintf("Cosmos DB answered %d %s", e.Status, http.StatusText(e.Status))
	if e.Substatus != 0 {
		text += fmt.Sprintf(", substatus %d", e.Substatus)
	}
	if id := e.header.Get("X-Ms-Activity-Id"); id != "" {
		text += ", activity " + id
	}
	if e.detail != "" {
		text += ": " + e.detail
	}
	return text
}

// Unwrap returns azcore's form of the error, without the request and the body that it would print.
func (e *Error) Unwrap() error {
	return &azcore.ResponseError{
		StatusCode:  e.Status,
		ErrorCode:   strings.ReplaceAll(http.StatusText(e.Status), " ", ""),
		RawResponse: &http.Response{StatusCode: e.Status, Status: http.StatusText(e.Status), Header: e.header, Body: http.NoBody},
	}
}

func newError(r Request, reply Reply) error {
	e := &Error{Status: reply.Status, Operation: -1, header: reply.Header.Clone()}
	e.Substatus, _ = strconv.Atoi(reply.Header.Get("X-Ms-Substatus")) // Most replies have none.
	// These two echo the URL, and so the item's key.
	e.header.Del("Content-Location")
	e.header.Del("Location")
	var body struct{ Message string }
	_ = json.Unmarshal(reply.Body, &body) // Without a message, the status must do.
	message, _, _ := strings.Cut(body.Message, "\r\n")
	const partsOfContainerPath = 4
	switch e.detail = e.cause(message); {
	case e.detail != "":
	case strings.Count(r.Path, "/") < partsOfContainerPath:
		e.detail = message // One about an item may quote it, so only those about containers are kept.
	case e.Status == http.StatusBadRequest && r.ContentType == queryType:
		e.detail = "if the container lacks an index, Verify names it"
	case e.Status == http.StatusForbidden && e.Substatus == 0:
		e.detail = "the usual causes are the account's firewall, a clock that is over 15 minutes off, and a storage quota"
	}
	return e.classify(r.Write)
}

// cause explains a refusal that the account's owner can mend, or returns "".
func (e *Error) cause(message string) string {
	forbidden := e.Status == http.StatusForbidden
	switch sub := e.Substatus; {
	case e.Status == http.StatusNotFound && sub == subOwnerMissing:
		return "the container or its database does not exist"
	case e.Status == http.StatusUnauthorized && sub == subKeysDisabled:
		return "the account has turned its keys off: use an Entra credential"
	case e.Status == http.StatusUnauthorized:
		return "the account refused the key or the token"
	case forbidden && sub == subTokenCannotManage:
		return "an Entra token cannot create or change a database or a container: use an account key, or Azure Resource Manager"
	case forbidden && (sub >= subFirstRole && sub <= subLastRole || sub == subNotAuthorized):
		return "the identity lacks a role of the data plane: assign it Cosmos DB Built-in Data Contributor, or Data Reader if it only reads"
	case forbidden && sub == subPartitionFull:
		return "the partition is full: the items with one partition key take at most 20 GB"
	case forbidden && (sub == subPerimeterDenied || strings.Contains(message, "Request originated from")):
		return "the account's firewall or network rules block this client"
	default:
		return ""
	}
}

func (e *Error) classify(write bool) error {
	switch {
	case e.Status == statusRetryWith:
		return fmt.Errorf("%w: %w", driver.ErrContended, e)
	case e.Status == http.StatusTooManyRequests, e.rerouted(),
		e.Status == http.StatusForbidden && (e.Substatus == subWriteForbidden || e.Substatus == subRegionUnavailable),
		e.Status == http.StatusNotFound && (e.Substatus == subSessionUnavailable || e.Substatus == subBeingCreated || e.Substatus == subContainerReplaced):
		return driver.Transient(e)
	case e.Status != http.StatusRequestTimeout && e.Status != http.StatusGone && e.Status < http.StatusInternalServerError:
		return e
	case write:
		return fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, e)
	default:
		return driver.Transient(e)
	}
}

// rerouted reports whether the request went to a range that no longer holds its items.
// Any other 410 may come after a write was applied.
func (e *Error) rerouted() bool {
	const staleName, rangeGone, splitting, migrating = 1000, 1002, 1007, 1008
	return e.Status == http.StatusGone && (e.Substatus == staleName || e.Substatus == rangeGone || e.Substatus == splitting || e.Substatus == migrating)
}
