package dynamodb_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled/own"
)

type attributes = map[string]types.AttributeValue

// foreignTable is a table that another program uses through the plain SDK.
type foreignTable struct {
	t      *testing.T
	client *sdk.Client
	name   string
}

func shareWithThePlainSDK(t *testing.T, resource string) (*modelled.Client, foreignTable) {
	t.Helper()
	client, prefix := ddbserver.Client(moto.get(t).Addr), freshSchema().Name+"-"
	db := modelled.New(dynamodb.New(client), datastore.WithTablePrefix(prefix))
	must(t, db.Provision(t.Context()))
	return db, foreignTable{t, client, prefix + resource}
}

func (f foreignTable) put(item attributes) {
	f.t.Helper()
	_, err := f.client.PutItem(f.t.Context(), &sdk.PutItemInput{TableName: &f.name, Item: item})
	must(f.t, err)
}

// wantOnly checks the table's one item, apart from its revision and the order of its sets.
func (f foreignTable) wantOnly(want attributes) {
	f.t.Helper()
	out, err := f.client.Scan(f.t.Context(), &sdk.ScanInput{TableName: &f.name})
	must(f.t, err)
	for _, item := range out.Items {
		delete(item, driver.RevisionField)
	}
	if diff := cmp.Diff([]attributes{want}, out.Items, cmpopts.SortSlices(strings.Compare), cmpopts.IgnoreUnexported(
		types.AttributeValueMemberS{}, types.AttributeValueMemberN{}, types.AttributeValueMemberB{}, types.AttributeValueMemberBOOL{},
		types.AttributeValueMemberSS{}, types.AttributeValueMemberNS{}, types.AttributeValueMemberBS{})); diff != "" {
		f.t.Errorf("the SDK read (-want +got):\n%s", diff)
	}
}

func attributeS(s string) types.AttributeValue     { return &types.AttributeValueMemberS{Value: s} }
func attributeN(n string) types.AttributeValue     { return &types.AttributeValueMemberN{Value: n} }
func attributeB(b ...byte) types.AttributeValue    { return &types.AttributeValueMemberB{Value: b} }
func attributeSS(s ...string) types.AttributeValue { return &types.AttributeValueMemberSS{Value: s} }
func attributeNS(n ...string) types.AttributeValue { return &types.AttributeValueMemberNS{Value: n} }

func TestSetsBinaryAndLongNumbersOfThePlainSDKKeepTheirTypes(t *testing.T) {
	db, table := shareWithThePlainSDK(t, "wares")
	key, f := modelled.WareKey{Tenant: "t", Code: "c"}, modelled.WareFields
	item := attributes{
		"tenant": attributeS("t"), "code": attributeS("c"), "archived": &types.AttributeValueMemberBOOL{Value: true},
		"labels": attributeSS("b", "a"), "sizes": attributeNS("9007199254740993", "-2"),
		"secret": attributeB(0, 0xff), "photo": attributeB(1), "rate": attributeN("123456789012345678.12345678901234567891"),
		"otherLabels": attributeSS("y", "x"), "otherSizes": attributeNS("10", "9.5"), "otherPhoto": attributeB(2),
		"photos": &types.AttributeValueMemberBS{Value: [][]byte{{3}}},
	}
	table.put(item)

	_, _, err := db.Wares.ModifyItem(t.Context(), key, func(ware *modelled.Ware) error {
		opaque := func(name string) datastore.Opaque {
			value, _ := ware.Extra.Get(name)
			o, _ := value.(datastore.Opaque)
			return o
		}
		labels, _ := opaque("otherLabels").Strings()
		sizes, _ := opaque("otherSizes").Numbers()
		photo, _ := opaque("otherPhoto").Bytes()
		if diff := cmp.Diff(
			[]any{[]string{"a", "b"}, []int64{-2, 9007199254740993}, []byte{0, 0xff}, "123456789012345678.12345678901234567891", []string{"x", "y"}, []json.Number{"9.5", "10"}, []byte{2}},
			[]any{ware.Labels, ware.Sizes, ware.Secret, ware.Rate.Or(own.Decimal{}).Digits, labels, sizes, photo}); diff != "" {
			t.Errorf("read (-want +got):\n%s", diff)
		}
		ware.Labels, ware.Secret = append(ware.Labels, "c"), append(ware.Secret, 7)
		return nil
	})
	must(t, err)
	item["labels"], item["secret"] = attributeSS("a", "b", "c"), attributeB(0, 0xff, 7)
	table.wantOnly(item)

	_, err = db.Wares.UpdateItem(t.Context(), key, f.Sizes.Set([]int64{9007199254740995}), f.Photo.Set([]byte{4}),
		f.Rate.Set(own.Decimal{Digits: "999999999999999999.99999999999999999999"}), datastore.If(f.Photo.Eq([]byte{1}), f.Labels.Contains("c")))
	must(t, err)
	item["sizes"], item["photo"], item["rate"] = attributeNS("9007199254740995"), attributeB(4), attributeN("999999999999999999.99999999999999999999")
	table.wantOnly(item)
}

func TestASetOrBinaryInAFieldWithoutItsTagNamesTheTag(t *testing.T) {
	db, table := shareWithThePlainSDK(t, "wares")
	for tag, item := range map[string]attributes{"go:set": {"checks": attributeNS("1")}, "go:bytes": {"name": attributeB(1)}} {
		item["tenant"], item["code"] = attributeS("t"), attributeS("c")
		table.put(item)
		_, _, err := db.Wares.GetItem(t.Context(), modelled.WareKey{Tenant: "t", Code: "c"})
		if _, ok := errors.AsType[*datastore.DecodeError](err); !ok || !strings.Contains(err.Error(), tag) {
			t.Errorf("got %v, want a DecodeError that names %s", err, tag)
		}
	}
}

// The attributes are those that ElectroDB 3.9.3 gives for these values, with its default options.
func TestATableInTheLayoutOfElectroDBIsReadAndWritten(t *testing.T) {
	db, table := shareWithThePlainSDK(t, "tasks")
	ctx, tasks, key := t.Context(), db.Tasks.Task, modelled.TaskTaskKey{Project: "APOLLO", TaskID: "t-1"}
	item, err := attributevalue.MarshalMap(map[string]any{
		"project": "Apollo", "taskId": "T-1", "owner": "Ops", "state": "Open", "points": 3, "__edb_e__": "task", "__edb_v__": "1",
		"pk": "$taskapp#project_apollo", "sk": "$task_1#taskid_t-1", "gsi1pk": "$taskapp#owner_ops", "gsi1sk": "$task_1#state_open#points_3",
	})
	must(t, err)
	table.put(item)

	for name, query := range map[string]datastore.Query[modelled.TaskTask]{
		"the table": tasks.Query("Apollo").Eq("T-1"), "the index": tasks.QueryByOwner("OPS").Eq("Open"), "both sort parts": tasks.QueryByOwnerInState("ops", "Open").Eq(3),
	} {
		record, err := query.First(ctx)
		if task := record.Item; err != nil || !slices.Equal([]string{task.Project, task.TaskID, task.Owner.Or("")}, []string{"Apollo", "T-1", "Ops"}) {
			t.Errorf("through %s: got %+v, %v", name, task, err)
		}
	}

	_, err = tasks.UpdateItem(ctx, key, modelled.TaskTaskFields.State.Set(modelled.TaskTaskStateDone))
	must(t, err)
	item["state"], item["gsi1sk"] = attributeS("Done"), attributeS("$task_1#state_done#points_3")
	table.wantOnly(item)

	must(t, tasks.DeleteItem(ctx, key, datastore.IfExists))
	task := modelled.NewTaskTask()
	task.Project, task.TaskID = "Apollo", "T-1"
	task.Owner, task.State, task.Points = datastore.Some("Ops"), datastore.Some(modelled.TaskTaskStateDone), datastore.Some[int64](3)
	_, err = tasks.PutItem(ctx, task)
	must(t, err)
	table.wantOnly(item)
}
