package dynamodb

import (
	"errors"
	"fmt"
	"strings"

	"github.com/aws/smithy-go"
)

// nameGrant adds to a denial what the caller's policy lacks, and why Celerity's role may lack it.
// The index is "" for a request of the table itself.
func (t *table) nameGrant(denied error, index string) error {
	call, ok := errors.AsType[*smithy.OperationError](denied)
	// Alternator has roles of its own, and a table's encryption key its own policy. Both name what is lacking.
	if !ok || t.alternator || mentions(errorMessage(denied), "kms key", "kms:") {
		return denied
	}
	action, resource := "dynamodb:"+call.OperationName, t.schema.Name
	if !strings.HasPrefix(resource, "arn:") {
		resource = "arn:aws:dynamodb:*:*:table/" + resource
	}
	celerity := "does not grant it"
	switch call.OperationName {
	case "TransactWriteItems":
		action = "dynamodb:PutItem, dynamodb:UpdateItem, dynamodb:DeleteItem or dynamodb:ConditionCheckItem, one for each kind of operation,"
		fallthrough
	case "PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem":
		celerity = "grants it with the accessLevel write or readwrite"
	case "TransactGetItems":
		action = "dynamodb:GetItem"
		fallthrough
	case "GetItem", "BatchGetItem", "Query", "Scan":
		celerity = "grants it with the accessLevel read or readwrite"
	}
	if strings.HasPrefix(call.OperationName, "Transact") {
		resource += " and on any other table of the transaction"
	}
	if index != "" {
		resource, celerity = resource+"/index/"+index, "grants nothing on an index"
	}
	return fmt.Errorf("%w (this needs %s on %s; the role that Celerity deploys %s)", denied, action, resource, celerity)
}
