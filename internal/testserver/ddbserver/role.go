package ddbserver

import (
	"encoding/json"
	"net/http"
	"slices"
)

// Grant is an IAM action without its "dynamodb:", on every table. [QueryIndexes] is the one on indexes.
type Grant string

// QueryIndexes is Query on the ARNs of indexes, which those of their tables do not cover.
const QueryIndexes Grant = "Query on indexes"

// What the role that Celerity deploys has for the access levels read and write. For readwrite it has both.
var (
	CelerityRead  = []Grant{"GetItem", "BatchGetItem", "Query", "Scan"}
	CelerityWrite = []Grant{"PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem"}
)

// withRole denies what IAM would. A transaction has no action of its own, and needs those of its operations.
// The denial names neither action nor resource, so that a test sees only what the driver adds.
func withRole(next handler, grants []Grant) handler {
	return func(r request) reply {
		var input struct {
			IndexName     string
			TransactItems []attributes
		}
		_ = json.Unmarshal(r.body, &input) // The emulator refuses what is malformed.
		var needed []Grant
		for _, item := range input.TransactItems {
			for action := range item {
				needed = append(needed, Grant(action+"Item"))
			}
		}
		if input.IndexName != "" {
			needed = append(needed, QueryIndexes)
		} else if needed == nil {
			needed = append(needed, Grant(r.operation))
		}
		if slices.ContainsFunc(needed, func(g Grant) bool { return !slices.Contains(grants, g) }) {
			return refusal(http.StatusBadRequest, "AccessDeniedException", "not authorized")
		}
		return next(r)
	}
}
