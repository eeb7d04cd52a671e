package checked

import (
	"fmt"
	"regexp"

	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

// The rules are those of "Supported data types and naming rules" in DynamoDB's developer guide.
const minDynamoDBName, maxDynamoDBName = 3, 255

var (
	notInDynamoDBName = regexp.MustCompile(`[^a-zA-Z0-9_.-]`)
	tableARN          = regexp.MustCompile(`^arn:[a-z-]+:dynamodb:[a-z0-9-]*:[0-9]*:table/`)
)

// SplitTableARN returns all that comes before a table's name in its ARN, which is "" for a plain name, and the name.
func SplitTableARN(table string) (prefix, name string) {
	prefix = tableARN.FindString(table)
	return prefix, table[len(prefix):]
}

// DynamoDBNameWarnings are no errors, since other stores take these names and an application can rename a table.
func DynamoDBNameWarnings(datastores []*schema.Datastore) []schema.Diagnostic {
	var problems diag.List
	for _, ds := range datastores {
		_, table := SplitTableARN(ds.Table)
		if fault := dynamoDBNameFault(table); fault != "" && ds.Table != "" {
			problems.Warnf(ds.Resource.Pos, "DynamoDB refuses the table name %q, which %s; to run there, give the spec another name", ds.Table, fault)
		}
		keys := []*schema.Field{ds.PartitionKey, ds.SortKey}
		for _, index := range ds.Indexes {
			if fault := dynamoDBNameFault(index.Name.Value); fault != "" {
				problems.Warnf(index.Name.Pos, "DynamoDB refuses the index name %q, which %s; to run there, rename it", index.Name.Value, fault)
			}
			keys = append(keys, index.Partition, index.Sort)
		}
		for _, key := range keys {
			if key != nil && len(key.Name.Value) > maxDynamoDBName {
				problems.Warnf(key.Name.Pos, "DynamoDB refuses a key or index field whose name is over %d bytes; to run there, rename it", maxDynamoDBName)
			}
		}
	}
	return problems.All()
}

func dynamoDBNameFault(name string) string {
	switch refused := notInDynamoDBName.FindString(name); {
	case refused != "":
		return fmt.Sprintf("holds %q (it allows a to z, A to Z, digits, _, - and .)", refused)
	case len(name) < minDynamoDBName:
		return fmt.Sprintf("is shorter than %d characters", minDynamoDBName)
	case len(name) > maxDynamoDBName:
		return fmt.Sprintf("is longer than %d characters", maxDynamoDBName)
	default:
		return ""
	}
}
