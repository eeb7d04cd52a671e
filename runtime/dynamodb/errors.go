package dynamodb

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

const validationException = "ValidationException"

// attempted is an error after which the runtime counts the SDK's attempts against its own, so that the two do not multiply.
type attempted struct {
	error
	attempts int
}

func (a attempted) Unwrap() error { return a.error }

// Attempts returns the requests that were made.
func (a attempted) Attempts() int { return a.attempts }

// classify tells the runtime what it may do after a call that wrote nothing. The index is that of a query, or "".
func (t *table) classify(ctx context.Context, cause error, index string) error {
	err := redact(cause)
	switch code := errorCode(err); {
	case ctx.Err() != nil && code == "":
		return err
	case code == "TransactionConflictException" || code == "ReplicatedWriteConflictException":
		return contended(err)
	case code == validationException:
		return t.explain(err, errorMessage(err))
	case code == "AccessDeniedException":
		return t.nameGrant(err, index)
	case isTransient(cause):
		if spent, ok := errors.AsType[*retry.MaxAttemptsError](cause); ok {
			err = attempted{err, spent.Attempt}
		}
		return driver.Transient(err)
	default:
		return err
	}
}

func isTransient(err error) bool {
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		_, damaged := errors.AsType[*smithy.DeserializationError](err)
		status := reply.HTTPStatusCode()
		if status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
			damaged && (status == http.StatusOK || status == http.StatusBadRequest) {
			return true
		}
	}
	return retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err) == aws.TrueTernary
}

// unknown refuses a member of one of package driver's enumerations that the driver cannot translate.
func unknown[T ~uint8](what string, member T) error {
	return fmt.Errorf("%w: the DynamoDB driver has no translation for the %s %d", driver.ErrNotSupported, what, uint8(member))
}

func contended(cause error) error { return fmt.Errorf("%w: %w", driver.ErrContended, cause) }

func outcomeUnknown(cause error) error { return fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, cause) }

// errorCode returns the name of the store's error, or "" if it sent none.
func errorCode(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

func errorMessage(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorMessage()
	}
	return ""
}

// mentions reports whether a message holds any of the lower-case phrases. DynamoDB has one
// code for every invalid request, so only its words tell them apart.
func mentions(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	for _, phrase := range phrases {
		if strings.Contains(message, phrase) {
			return true
		}
	}
	return false
}

// numberKeyMend ends each message about a number key that the table holds as a string.
const numberKeyMend = "Celerity deploys every key as a string (S), whatever the schema says; " +
	"declare the field as a string, or create the table with Provision, which makes it a number (N)"

// explain adds the likely cause to a refusal of a key's type. It does not ask the table,
// which a handler's role seldom may.
func (t *table) explain(err error, message string) error {
	if !mentions(message, "type mismatch", "does not match the schema", "does not match schema") {
		return err
	}
	var numbers []string
	for _, field := range t.keyFields() {
		if field.Kind == driver.Number {
			numbers = append(numbers, driver.Path{field.Name}.String())
		}
	}
	if numbers == nil {
		return err
	}
	return fmt.Errorf("%w (the schema has a number for the key %s: %s)", err, strings.Join(numbers, ", "), numberKeyMend)
}

// redact cuts from an error's text what the store echoes of the request: a refused signature
// comes with the session token, and a refused value may be quoted as JSON, as a list or, by
// Alternator, as a bare number.
func redact(err error) error {
	message, keep := errorMessage(err), -1
	switch code := errorCode(err); {
	case strings.Contains(code, "Signature"):
		keep = strings.IndexAny(message, "\n'=")
	case code == validationException && mentions(message, "number too precise:", "number overflow:", "number underflow:", "numeric value:"):
		keep = strings.IndexByte(message, ':')
	case code == validationException || code == "SerializationException" || code == "InternalServerError":
		keep = strings.IndexAny(message, "{[")
	}
	if keep < 0 {
		return err
	}
	return &redacted{err, strings.ReplaceAll(err.Error(), message, message[:keep]+"...")}
}

type redacted struct {
	cause error
	text  string
}

func (e *redacted) Error() string { return e.text }

func (e *redacted) Unwrap() error { return e.cause }
