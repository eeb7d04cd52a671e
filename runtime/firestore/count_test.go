package firestore_test

import (
	"fmt"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func TestACountReadsDocumentsOnlyForAFilterOfItsOwn(t *testing.T) {
	o := newOrders(t)
	for i := range 3 {
		o.put(fmt.Sprintf(`{"pk": "p", "sk": "%d", "n": %d}`, i, i))
	}
	for requests, filter := range map[string]driver.Condition{
		"RunAggregationQuery": {Op: driver.Ge, Path: driver.Path{"sk"}, Value: driver.StringValue("1")},
		"RunQuery":            {Op: driver.Ge, Path: driver.Path{"n"}, Value: driver.IntValue(1)},
	} {
		o.sent()
		n, _, err := o.Table.(driver.Counter).Count(t.Context(), &driver.Query{Partition: driver.StringValue("p"), Filter: filter})
		if got, _ := o.sent(); err != nil || n != 2 || got != requests {
			t.Errorf("counted %d by %s, %v; want 2 by %s", n, got, err, requests)
		}
	}
}
