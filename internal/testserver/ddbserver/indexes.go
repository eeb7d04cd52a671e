package ddbserver

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
)

type attributes = map[string]json.RawMessage

type keyElement struct{ AttributeName string }

type keySchema []keyElement

type index struct {
	IndexName  string
	KeySchema  keySchema
	Projection struct{ ProjectionType string }
}

// indexQuery is a query of an index, and what the emulator says of its table.
type indexQuery struct {
	TableName, IndexName     string
	Select, FilterExpression string
	ExpressionAttributeNames map[string]string

	tableKeys keySchema
	index     index
	local     bool
}

// ask makes a request of the front's own, with the headers of the client's.
func ask(next handler, like request, operation string, input, output any) {
	body, _ := json.Marshal(input) // It is all maps and strings.
	header := like.header.Clone()
	header.Set("X-Amz-Target", "DynamoDB_20120810."+operation)
	_ = json.Unmarshal(next(request{operation, header, body}).body, output) // A refusal leaves the output empty.
}

// parseIndexQuery returns nil for any other request, and for an index that does not exist.
func parseIndexQuery(next handler, r request) *indexQuery {
	var q indexQuery
	if r.operation != "Query" || json.Unmarshal(r.body, &q) != nil || q.IndexName == "" {
		return nil
	}
	var described struct {
		Table struct {
			KeySchema                                     keySchema
			LocalSecondaryIndexes, GlobalSecondaryIndexes []index
		}
	}
	ask(next, r, "DescribeTable", map[string]string{"TableName": q.TableName}, &described)
	table := described.Table
	for i, found := range slices.Concat(table.LocalSecondaryIndexes, table.GlobalSecondaryIndexes) {
		if found.IndexName == q.IndexName {
			q.tableKeys, q.index, q.local = table.KeySchema, found, i < len(table.LocalSecondaryIndexes)
			return &q
		}
	}
	return nil
}

// withSelect honours ALL_ATTRIBUTES, which moto ignores, on an index that projects less. As in
// AWS's API reference, a global one refuses it, and a local one fetches each item from the table.
func withSelect(next handler) handler {
	return func(r request) reply {
		q := parseIndexQuery(next, r)
		if q == nil || q.Select != "ALL_ATTRIBUTES" || q.index.Projection.ProjectionType == "ALL" {
			return next(r)
		}
		if !q.local {
			return refusal(http.StatusBadRequest, "ValidationException", "One or more parameter values were invalid: Select type "+
				"ALL_ATTRIBUTES is not supported for global secondary index "+q.IndexName+" because its projection type is not ALL")
		}
		var page struct {
			Items            []attributes
			LastEvaluatedKey attributes `json:",omitempty"`
		}
		answer := next(r)
		if answer.status != http.StatusOK || json.Unmarshal(answer.body, &page) != nil {
			return answer
		}
		for i, entry := range page.Items {
			key := attributes{}
			for _, field := range q.tableKeys {
				key[field.AttributeName] = entry[field.AttributeName]
			}
			var got struct{ Item attributes }
			ask(next, r, "GetItem", map[string]any{"TableName": q.TableName, "Key": key}, &got)
			page.Items[i] = got.Item
		}
		answer.body, _ = json.Marshal(page) // It was JSON before.
		return answer
	}
}

// topLevelName matches the placeholder with which a path starts.
var topLevelName = regexp.MustCompile(`(?:^|[^.])(#\w+)`)

// withImpliedSortKeys refuses a filter as Alternator does. It sorts an index of one field by the
// first key of the table that is not that field, and so takes no filter on it.
func withImpliedSortKeys(next handler) handler {
	return func(r request) reply {
		q := parseIndexQuery(next, r)
		if q == nil || len(q.index.KeySchema) > 1 {
			return next(r)
		}
		spare := slices.DeleteFunc(q.tableKeys, func(key keyElement) bool { return key == q.index.KeySchema[0] })
		for _, match := range topLevelName.FindAllStringSubmatch(q.FilterExpression, -1) {
			if name := q.ExpressionAttributeNames[match[1]]; len(spare) > 0 && name == spare[0].AttributeName {
				return refusal(http.StatusBadRequest, "ValidationException", "QueryFilter can only contain non-primary key attributes: Sort key attribute: "+name)
			}
		}
		return next(r)
	}
}
