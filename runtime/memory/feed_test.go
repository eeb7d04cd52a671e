package memory_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/change"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	fleet "github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-types/store"
)

func TestAFeedDeliversEachWriteThatLanded(t *testing.T) {
	ctx, d, errDown := t.Context(), memory.New(), errors.New("down")
	db, other := fleet.New(d), fleet.New(d, datastore.WithTablePrefix("other-"))
	feeds := []*memory.Feed{d.Watch("devices"), d.Watch("devices"), d.Watch("devices"), d.Watch("devices")}
	device := func(region fleet.DeviceRegion) fleet.Device {
		return fleet.Device{Region: region, SeenAt: time.Unix(1, 0), ExpiresAt: datastore.Some(time.Unix(2, 0))}
	}
	eu, us := device("eu"), device("us-east")
	errOf := func(_ any, err error) error { return err }
	err := errors.Join(
		errOf(other.Devices.PutItem(ctx, eu)),
		db.Devices.DeleteItem(ctx, eu.Key()), // There is nothing to delete.
		errOf(db.Devices.BatchWriteItems(ctx, fleet.DeviceBatch{Puts: []fleet.Device{eu}})),
		db.Devices.AtomicWrite(ctx, "us-east", db.Devices.PutOp(us)),
		errOf(db.Devices.UpdateItem(ctx, eu.Key(), fleet.DeviceFields.Active.Set(true))),
		db.Devices.DeleteItem(ctx, us.Key()),
		errOf(db.RemoveExpired(ctx)))
	if refused := errOf(db.Devices.PutItem(ctx, eu, datastore.IfExists)); err != nil || refused == nil {
		t.Fatal(err, refused)
	}
	if err := feeds[0].Deliver(memory.InOrder, func(memory.Change) error { return errDown }); !errors.Is(err, errDown) {
		t.Errorf("got %v", err)
	}

	const inOrder, late = "inserted eu, inserted us-east, modified eu, removed us-east, expired eu, ", "expired eu, removed us-east, modified eu, inserted us-east, inserted eu, "
	for how, want := range map[memory.Delivery]string{memory.InOrder: inOrder, memory.Twice: inOrder + inOrder, memory.Late: late, memory.Twice | memory.Late: late + late} {
		var got, celerity string
		consume := func(c memory.Change) error {
			e, err := change.FromDynamoDB(db.Devices, c.DynamoDB)
			same, sameErr := change.FromCelerity(db.Devices, c.EventType, c.Body)
			got += string(e.Kind) + " " + string(e.Key.Region) + ", "
			celerity += string(same.Kind) + " " + string(same.Key.Region) + ", "
			return errors.Join(err, sameErr)
		}
		// The second delivery has nothing left.
		err := errors.Join(feeds[how].Deliver(how, consume), feeds[how].Deliver(how, consume))
		if err != nil || got != want || celerity != strings.ReplaceAll(want, "expired", "removed") {
			t.Errorf("delivery %d: got %q and %q, %v", how, got, celerity, err)
		}
	}
}
