package engine

import (
	"context"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// expired returns the test that an item's time to live is above zero and not after the process's clock.
func (t *Table) expired() Condition {
	const millisecondsPerSecond = 1000
	path := driver.Path{t.Schema.TimeToLive}
	now, _ := driver.FloatValue(float64(time.Now().UnixMilli()) / millisecondsPerSecond)
	return Condition{made: true, node: driver.Condition{Op: driver.And, Terms: []driver.Condition{
		{Op: driver.Gt, Path: path, Value: driver.IntValue(0)}, {Op: driver.Le, Path: path, Value: now},
	}}}
}

// RemoveExpired deletes expired items, where the store does not.
func (t *Table) RemoveExpired(ctx context.Context) (total int, err error) {
	if err := t.ready(ctx); err != nil || t.Schema.TimeToLive == "" {
		return 0, t.Wrap("RemoveExpired", err)
	}
	s := t.store()
	if expirer, ok := s.Table.(driver.Expirer); ok {
		total, err = t.removeInBatches(ctx, expirer)
	} else if !s.Abilities.Has(driver.ExpiresItems) {
		total, err = t.removeOneByOne(ctx)
	}
	return total, t.Wrap("RemoveExpired", err)
}

func (t *Table) removeInBatches(ctx context.Context, expirer driver.Expirer) (total int, err error) {
	const batch = 1000
	for removed := batch; removed == batch && err == nil; total += removed {
		removed = 0
		err = t.call(ctx, func(*store) (err error) {
			removed, err = expirer.RemoveExpired(ctx, batch)
			return err
		})
	}
	return total, err
}

// removeOneByOne scans for the expired items, and deletes each unless it was renewed meanwhile.
func (t *Table) removeOneByOne(ctx context.Context) (total int, failure error) {
	expired := t.expired()
	keys := List[driver.Key]{Decode: func(r driver.Reader, _ Projection) (driver.Key, error) {
		item, err := driver.ReadItem(r)
		key, _ := t.Schema.Of(item.Fields)
		return key, err
	}}
	p, failure := (&Query{table: t.seeingExpired(), filter: expired, projected: true}).start("", &keys)
	for failure == nil && !p.done {
		if failure = p.next(ctx); failure != nil {
			break
		}
		for place := range p.drain {
			w := driver.Write{Kind: driver.DeleteItem, Key: keys.Records[place], Guard: driver.Guard{Exists: true, If: expired.node}, Stamp: newStamp()}
			if _, err := t.writeOnce(ctx, &w, nil); err == nil {
				total++
			} else if !guardFailed(err) {
				return total, err
			}
		}
	}
	return total, failure
}
