package export

import (
	"cmp"
	"io"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/schema"
)

// Access is a group of the client's calls.
type Access string

// The kinds of access.
const (
	Read      Access = "read"
	Write     Access = "write"
	Verify    Access = "verify"
	Provision Access = "provision"
)

// actions holds what each kind of access needs on a table, and what more if that has a time to live.
// A write reads back after a lost reply. A transaction needs only the actions of its operations.
var actions = map[Access]struct{ always, expiring []string }{
	Read:      {always: []string{"GetItem", "BatchGetItem", "Query", "Scan"}},
	Write:     {always: []string{"PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem", "ConditionCheckItem", "GetItem", "BatchGetItem"}},
	Verify:    {[]string{"DescribeTable"}, []string{"DescribeTimeToLive"}},
	Provision: {[]string{"DescribeTable", "CreateTable", "UpdateTable"}, []string{"DescribeTimeToLive", "UpdateTimeToLive"}},
}

// IsKnown reports whether a is one of the constants.
func (a Access) IsKnown() bool { return actions[a].always != nil }

type policy struct {
	Version   string
	Statement []statement
}

type statement struct {
	Effect           string
	Action, Resource []string
}

// Policy returns the writer of the least IAM policy that allows some kinds of access.
func Policy(kinds ...Access) func(io.Writer, checked.Blueprint) error {
	return func(w io.Writer, b checked.Blueprint) error {
		if err := checkForDynamoDB(b); err != nil {
			return err
		}
		p := policy{Version: "2012-10-17"}
		for _, ds := range b.Datastores {
			p.allowAll(ds, kinds)
		}
		return render.JSON(w, p)
	}
}

func (p *policy) allowAll(ds *schema.Datastore, kinds []Access) {
	prefix, name := checked.SplitTableARN(ds.Table)
	table := cmp.Or(prefix, "arn:aws:dynamodb:*:*:table/") + name
	var needed []string
	for _, kind := range kinds {
		if needed = append(needed, actions[kind].always...); ds.TimeToLive != nil {
			needed = append(needed, actions[kind].expiring...)
		}
	}
	p.allow(table, needed...)
	if slices.Contains(kinds, Read) {
		for _, index := range ds.Indexes {
			p.allow(table+"/index/"+index.Name.Value, "Query")
		}
	}
}

// allow shares a statement among the resources with the same actions, since a policy's size is limited.
func (p *policy) allow(resource string, needed ...string) {
	needed = slices.Compact(slices.Sorted(slices.Values(needed)))
	for i := range needed {
		needed[i] = "dynamodb:" + needed[i]
	}
	i := slices.IndexFunc(p.Statement, func(s statement) bool { return slices.Equal(s.Action, needed) })
	if i < 0 {
		i, p.Statement = len(p.Statement), append(p.Statement, statement{Effect: "Allow", Action: needed})
	}
	p.Statement[i].Resource = append(p.Statement[i].Resource, resource)
}
