package cosmos

import (
	"context"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

var (
	errAcross = fmt.Errorf("%w: Cosmos DB has no transactions across partitions or datastores", driver.ErrNotSupported)
	errNoRoom = fmt.Errorf("%w: Cosmos DB takes two of a batch's 100 operations to show that an item is missing, and there is no room", driver.ErrNotSupported)
)

func (t *table) CheckSpan(schemas []driver.Schema, keys []driver.Key) error {
	for i, key := range keys {
		if schemas[i].Name != t.schema.Name || key.Partition != keys[0].Partition {
			return errAcross
		}
	}
	return nil
}

func (t *table) TransactWrite(ctx context.Context, _ []driver.Schema, writes []driver.Write, receipt *driver.Receipt) error {
	return t.AtomicWrite(ctx, writes, receipt)
}

// TransactRead is a batch of reads. The read of a missing item would fail it, so a second batch
// creates and deletes a placeholder for each of those instead.
func (t *table) TransactRead(ctx context.Context, _ []driver.Schema, keys []driver.Key) ([]driver.Item, error) {
	if t.err != nil {
		return nil, t.err
	}
	partition, missing := document.Name(keys[0].Partition), make([]bool, len(keys))
	items, err := t.readTogether(ctx, partition, keys, missing)
	if !rest.Refusal(err).NoItem() {
		return items, err
	}
	if len(keys) == 1 {
		return make([]driver.Item, 1), nil
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for i, key := range keys {
		group.Go(func() error {
			text, err := t.container.ReadLatest(groupCtx, partition, document.ID(key))
			missing[i] = text == nil
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	items, err = t.readTogether(ctx, partition, keys, missing)
	if r := rest.Refusal(err); r.NoItem() || r.Status == http.StatusConflict {
		return nil, driver.ErrContended
	}
	return items, err
}

// readTogether fails unless just those items are missing that it is told of.
func (t *table) readTogether(ctx context.Context, partition string, keys []driver.Key, missing []bool) ([]driver.Item, error) {
	var ops []rest.Operation
	places := make([]int, len(keys))
	for i, key := range keys {
		if places[i] = len(ops); missing[i] {
			ops = append(ops, absence(key)...)
		} else {
			ops = append(ops, rest.Operation{Kind: rest.Read, ID: document.ID(key)})
		}
	}
	if len(ops) > rest.MaxBatch {
		return nil, errNoRoom
	}
	documents, err := t.container.ReadBatch(ctx, partition, ops)
	items := make([]driver.Item, len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		if !missing[i] {
			items[i], err = parseItem(documents[places[i]], nil)
		}
	}
	return items, explainSize(nil, err)
}

// absence returns the operations that leave a missing item missing, and fail if it is there.
func absence(key driver.Key) []rest.Operation {
	return []rest.Operation{{Kind: rest.Create, Body: document.Placeholder(key)}, {Kind: rest.Delete, ID: document.ID(key)}}
}
