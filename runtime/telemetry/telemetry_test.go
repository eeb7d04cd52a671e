package telemetry_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/runtime/telemetry"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

func TestEachCallIsASpanAndAMeasurementWithoutValues(t *testing.T) {
	spans, measurements, inner := tracetest.NewSpanRecorder(), metric.NewManualReader(), memory.New()
	db := store.New(telemetry.Wrap(inner, telemetry.Options{
		System:         "memory",
		TracerProvider: trace.NewTracerProvider(trace.WithSpanProcessor(spans)),
		MeterProvider:  metric.NewMeterProvider(metric.WithReader(measurements)),
	}))
	ctx, product := t.Context(), store.Product{SKU: "secret", Name: "secret"}
	_, _, _ = db.Products.GetItem(ctx, product.Key())
	_, _ = db.Products.BatchWriteItems(ctx, store.ProductBatch{Puts: []store.Product{product, {SKU: "other secret"}}})
	_, _ = db.Products.Scan().Filter(store.ProductFields.Name.Eq("secret")).First(ctx)
	inner.FailNextWrite(fmt.Errorf("wrapped: %w", errors.New("a secret in a provider's message")))
	_ = db.Products.DeleteItem(ctx, product.Key())
	inner.LoseNextReply(errors.New("secret"))
	_, _ = db.Products.PutItem(ctx, product)

	var got []string
	for _, span := range spans.Ended() {
		set := attribute.NewSet(span.Attributes()...)
		got = append(got, fmt.Sprint(span.SpanKind(), " ", span.Name(), " ", span.Status(), " ", len(span.Events()), " ", set.Encoded(attribute.DefaultEncoder())))
	}
	const table, system = " 0 db.collection.name=products,db.operation.", ",db.system.name=memory"
	if diff := cmp.Diff([]string{
		"client GetItem products {Unset }" + table + "name=GetItem" + system,
		"client BatchWriteItems products {Unset }" + table + "batch.size=2,db.operation.name=BatchWriteItems" + system,
		"client Scan products {Unset }" + table + "name=Scan" + system,
		"client DeleteItem products {Error *errors.errorString}" + table + "name=DeleteItem" + system + ",error.type=*errors.errorString",
		"client PutItem products {Error outcome_unknown}" + table + "name=PutItem" + system + ",error.type=outcome_unknown",
		"client BatchGetItems products {Unset }" + table + "name=BatchGetItems" + system,
	}, got); diff != "" {
		t.Error(diff)
	}

	var collected metricdata.ResourceMetrics
	if err := measurements.Collect(ctx, &collected); err != nil {
		t.Fatal(err)
	}
	duration := collected.ScopeMetrics[0].Metrics[0]
	points := duration.Data.(metricdata.Histogram[float64]).DataPoints
	if duration.Name != "db.client.operation.duration" || duration.Unit != "s" || len(points) != len(got) {
		t.Errorf("got %+v", duration)
	}
	for _, point := range points {
		if text := point.Attributes.Encoded(attribute.DefaultEncoder()); strings.Contains(text, "secret") || point.Count != 1 {
			t.Errorf("%d measurements of %s", point.Count, text)
		}
	}
}

// counting adds to the memory driver the one ability that it has no use for.
type counting struct{ datastore.Driver }

type countingTable struct {
	driver.Table
	driver.Returner
	driver.Transactor
}

func (d counting) Table(s driver.Schema) driver.Table {
	t := d.Driver.Table(s)
	return countingTable{t, t.(driver.Returner), t.(driver.Transactor)}
}

func (t countingTable) Declare() driver.Declaration {
	d := t.Table.(driver.Capable).Declare()
	d.Abilities |= driver.Counts
	return d
}

func (countingTable) Count(context.Context, *driver.Query) (int, driver.Value, error) {
	return 0, driver.Value{}, nil
}

func TestDeclaredOperationsHaveTheirOwnNames(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	db := store.New(telemetry.Wrap(counting{memory.New()}, telemetry.Options{TracerProvider: trace.NewTracerProvider(trace.WithSpanProcessor(spans))}))
	ctx, product := t.Context(), store.Product{SKU: "tea"}
	var into datastore.Opt[datastore.Record[store.Product]]
	_ = transact.Write(ctx, db.Products.PutOp(product), db.Orders.DeleteOp(store.OrderKey{CustomerID: "c", OrderID: "1"}))
	_ = transact.Read(ctx, db.Products.GetOp(product.Key(), &into))
	_, _, _ = db.Products.UpdateAndGet(ctx, product.Key(), store.ProductFields.Name.Set("Tea"))
	_, _ = db.Products.Scan().Count(ctx)
	var got []string
	for _, span := range spans.Ended() {
		got = append(got, span.Name())
	}
	if diff := cmp.Diff([]string{"TransactWrite orders", "TransactRead products", "UpdateAndGet products", "Count products"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAWrappedDriverKeepsTheContract(t *testing.T) {
	drivertest.Run(t, drivertest.Harness{Open: func(*testing.T) datastore.Driver { return telemetry.Wrap(memory.New(), telemetry.Options{}) }})
}
