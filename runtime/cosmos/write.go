package cosmos

import (
	"cmp"
	"context"
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func (t *table) Write(ctx context.Context, w *driver.Write) (string, error) {
	return t.write(ctx, w, nil)
}

func (t *table) UpdateAndGet(ctx context.Context, w *driver.Write) (driver.Item, error) {
	var written []byte
	if _, err := t.write(ctx, w, &written); err != nil {
		return driver.Item{}, err
	}
	item, err := parseItem(written, nil)
	if err != nil || item.Fields.Kind() == driver.Absent {
		return item, fmt.Errorf("%w: the reply from Cosmos DB lacks the updated item", driver.ErrOutcomeUnknown)
	}
	return item, nil
}

// write returns the new ETag. Unless written is nil, it puts the new document there.
func (t *table) write(ctx context.Context, w *driver.Write, written *[]byte) (string, error) {
	if err := cmp.Or(t.err, check(w)); err != nil {
		return "", err
	}
	partition := document.Name(w.Key.Partition)
	op, ok := t.blind(w)
	if ok {
		etag, err := t.container.Write(ctx, partition, op, written)
		switch judge(w, op, rest.Refusal(err)) {
		case guardFailed:
			return "", driver.ErrConditionFailed
		case undecided:
			if op.Kind == rest.Delete && rest.Refusal(err).NoItem() {
				return "", nil // There was nothing to delete.
			}
		case failed:
			fallthrough
		default:
			return etag, explainSize(w, err)
		}
	}
	stored, err := t.latest(ctx, partition, op.ID)
	if err != nil {
		return "", err
	}
	if op, err = t.evaluated(w, stored); err != nil || op.Kind == "" {
		return "", err
	}
	etag, err := t.container.Write(ctx, partition, op, written)
	if raced(op, rest.Refusal(err)) {
		return "", driver.ErrContended
	}
	return etag, explainSize(w, err)
}

func (t *table) BatchWrite(ctx context.Context, writes []driver.Write) (left []int, err error) {
	for i := range writes {
		if err == nil {
			_, err = t.Write(ctx, &writes[i])
		}
		if err != nil {
			left = append(left, i)
		}
	}
	return left, err
}
