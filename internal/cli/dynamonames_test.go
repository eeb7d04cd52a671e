package cli

import (
	"strings"
	"testing"
)

func TestValidateWarnsOfNamesThatDynamoDBRefuses(t *testing.T) {
	long := strings.Repeat("x", 255)
	for name, c := range map[string]struct{ blueprint, want string }{
		"a short resource":      {blueprintOf("kv", ""), `:2:3: warning: DynamoDB refuses the table name "kv", which is shorter than 3`},
		"a long table":          {blueprintOf("orders", "name: x"+long), "longer than 255"},
		"a letter beyond ASCII": {blueprintOf("orders", "name: café"), `holds "é"`},
		"a space in an index":   {blueprintOf("orders", "indexes: [{name: by email, fields: [email]}]"), `:6:24: warning: DynamoDB refuses the index name "by email", which holds " "`},
		"a short index":         {blueprintOf("orders", "indexes: [{name: g1, fields: [email]}]"), `index name "g1"`},
		"a long index field":    {blueprintOf("orders", "indexes: [{name: byX, fields: [x"+long+"]}]"), "over 255 bytes"},

		"a short resource with a name": {blueprintOf("kv", "name: a_-"), ""},
		"the longest name":             {blueprintOf("orders", "name: "+long), ""},
		"an ARN":                       {blueprintOf("orders", "name: arn:aws:dynamodb:eu-west-2:123456789012:table/Shop.v2"), ""},
		"a name from deploy time":      {blueprintOf("kv", "name: ${resources.config.spec.table}"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files{"app.blueprint.yaml": c.blueprint})
			_, stderr := run(t, 0, "validate")
			wantText(t, stderr, c.want)
			stdout, _ := run(t, 0, "validate", "--json")
			if warns := c.want != ""; strings.Contains(stderr, "DynamoDB") != warns || strings.Contains(stdout, "DynamoDB") != warns {
				t.Errorf("got %s%s", stderr, stdout)
			}
		})
	}
}
