package main

import (
	"context"
	"math/rand/v2"
	"net/http"

	"github.com/celerity-dsgen/dsgen/examples/billing/ids"
	"github.com/celerity-dsgen/dsgen/examples/billing/store"
)

const shards = 8

type usage struct {
	Calls int64 `json:"calls"`
}

func (a api) postUsage(r *http.Request) (done, error) {
	return done{}, countCall(r.Context(), a.billing.Usage, tenantOf(r), r.PathValue("month"))
}

func (a api) getUsage(r *http.Request) (usage, error) {
	calls, err := totalCalls(r.Context(), a.billing.Usage, tenantOf(r), r.PathValue("month"))
	return usage{calls}, err
}

func countCall(ctx context.Context, usage *store.BillingUsageRepository, tenant ids.TenantID, month string) error {
	shard := store.BillingUsage{TenantID: tenant, Month: month, Shard: rand.Int64N(shards)}
	_, _, err := usage.UpdateOrCreate(ctx, shard, store.BillingUsageFields.Calls.Increment(1))
	return err
}

func totalCalls(ctx context.Context, usage *store.BillingUsageRepository, tenant ids.TenantID, month string) (calls int64, _ error) {
	var keys []store.BillingUsageKey
	for shard := range int64(shards) {
		keys = append(keys, store.BillingUsageKey{TenantID: tenant, Month: month, Shard: shard})
	}
	records, _, err := usage.BatchGetItems(ctx, keys)
	for _, record := range records {
		calls += record.Item.Calls
	}
	return calls, err
}
