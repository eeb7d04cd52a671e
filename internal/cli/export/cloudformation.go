package export

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/storage/dynamoname"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

type stack struct {
	AWSTemplateFormatVersion, Description string
	Resources                             map[string]stackResource
}

type stackResource struct {
	Type, DeletionPolicy, UpdateReplacePolicy string
	Properties                                tableProperties
}

type tableProperties struct {
	TableName, BillingMode  string
	AttributeDefinitions    []attributeDefinition
	KeySchema               []keyElement
	GlobalSecondaryIndexes  []globalIndex `json:",omitempty"`
	TimeToLiveSpecification *timeToLive   `json:",omitempty"`
}

type (
	attributeDefinition struct{ AttributeName, AttributeType string }
	keyElement          struct{ AttributeName, KeyType string }
	globalIndex         struct {
		IndexName  string
		KeySchema  []keyElement
		Projection struct{ ProjectionType string }
	}
	timeToLive struct {
		AttributeName string
		Enabled       bool
	}
)

// dynamicReference starts what CloudFormation resolves in any text.
const dynamicReference = "{{resolve:"

// cloudFormation writes the tables that Provision would create. They outlive their stack, since they hold data.
func cloudFormation(w io.Writer, b checked.Blueprint) error {
	if err := checkForDynamoDB(b); err != nil {
		return err
	}
	s := stack{"2010-09-09", "DynamoDB tables, exported by celerity-dsgen.", map[string]stackResource{}}
	tables := map[string]bool{}
	for _, ds := range b.Datastores {
		p := propertiesOf(checked.Table(ds))
		if slices.ContainsFunc(p.AttributeDefinitions, func(a attributeDefinition) bool { return strings.Contains(a.AttributeName, dynamicReference) }) ||
			ds.TimeToLive != nil && strings.Contains(ds.TimeToLive.Name.Value, dynamicReference) {
			return fmt.Errorf("a template cannot spell the name of a key, index or time-to-live field of %q; rename it, or use provision", ds.Resource.Value)
		}
		if tables[p.TableName] {
			return fmt.Errorf("two datastores have the table %q, which a stack can create only once; choose one with --datastore", p.TableName)
		}
		tables[p.TableName] = true
		s.Resources[logicalID(ds.Resource.Value)] = stackResource{"AWS::DynamoDB::Table", "Retain", "Retain", p}
	}
	return render.JSON(w, s)
}

// checkForDynamoDB also keeps wildcards and variables out of a policy's ARNs, since no legal name has them.
func checkForDynamoDB(b checked.Blueprint) error {
	if len(b.Datastores) == 0 {
		return errors.New("the blueprint has no datastore, and AWS refuses an empty document")
	}
	errs := []error{b.CheckTableNames()}
	for _, warning := range checked.DynamoDBNameWarnings(b.Datastores) {
		errs = append(errs, errors.New(warning.Message))
	}
	return errors.Join(errs...)
}

var notInID = regexp.MustCompile(`[^A-Za-z0-9]`)

// logicalID depends on no other resource, because a table whose id changes is created anew.
func logicalID(resource string) string {
	const longest = 200
	id := notInID.ReplaceAllString(resource, "")
	if id == resource && len(id) <= longest {
		return id + "Table"
	}
	sum := sha256.Sum256([]byte(resource))
	return fmt.Sprintf("%.*sTable%X", longest, id, sum[:4])
}

func propertiesOf(table driver.Schema) tableProperties {
	p := tableProperties{BillingMode: "PAY_PER_REQUEST"}
	_, p.TableName = checked.SplitTableARN(table.Name)
	p.KeySchema = p.define(table.Keys)
	for _, index := range table.Indexes {
		global := globalIndex{IndexName: index.Name, KeySchema: p.define(index.Keys)}
		global.Projection.ProjectionType = "ALL"
		p.GlobalSecondaryIndexes = append(p.GlobalSecondaryIndexes, global)
	}
	if table.TimeToLive != "" {
		p.TimeToLiveSpecification = &timeToLive{dynamoname.Attribute(table.TimeToLive), true}
	}
	return p
}

// define adds the fields to the table's attributes, and returns them as a key schema.
func (p *tableProperties) define(keys driver.Keys) (elements []keyElement) {
	for i, field := range keys.Fields() {
		definition := attributeDefinition{dynamoname.Attribute(field.Name), "S"}
		if field.Kind == driver.Number {
			definition.AttributeType = "N"
		}
		if !slices.Contains(p.AttributeDefinitions, definition) {
			p.AttributeDefinitions = append(p.AttributeDefinitions, definition)
		}
		elements = append(elements, keyElement{definition.AttributeName, []string{"HASH", "RANGE"}[i]})
	}
	return elements
}
