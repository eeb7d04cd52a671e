package datastore_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func TestAModifyThatGivesUpIsErrContended(t *testing.T) {
	for _, timeout := range []time.Duration{time.Second, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			orders, order := sample.New(memory.New()).Orders, sample.Nth(1, 1)
			rival := func(*sample.Order) error {
				_, err := orders.PutItem(t.Context(), order)
				return err
			}
			if err := rival(nil); err != nil {
				t.Fatal(err)
			}
			_, _, err := orders.ModifyItem(ctx, order.Key(), rival)
			if !errors.Is(err, datastore.ErrContended) || errors.Is(err, datastore.ErrConditionFailed) || errors.Is(err, context.DeadlineExceeded) != (timeout == time.Second) {
				t.Errorf("with %v to run: %v", timeout, err)
			}
		})
	}
}
