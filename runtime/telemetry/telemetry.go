// Package telemetry wraps a driver in OpenTelemetry spans and metrics, by the semantic
// conventions for database clients.
//
//	db := store.New(telemetry.Wrap(postgres.New(pool), telemetry.Options{System: "postgresql"}))
//
// Each call of the driver is one span and one measurement of db.client.operation.duration,
// so retries and the chunks of a batch show one by one. Nothing that it records holds a
// key, an item's value or an error's message.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/semconv/v1.41.0/dbconv"
	"go.opentelemetry.io/otel/trace"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

const (
	scope = "github.com/celerity-dsgen/dsgen/runtime/telemetry"
	// The conventions for databases are stable, so an older package has the same names, and needs no recent OpenTelemetry.
	schemaURL = "https://opentelemetry.io/schemas/1.45.0"
)

// Options are the settings of [Wrap].
type Options struct {
	// System is db.system.name, such as "postgresql", "aws.dynamodb" or "azure.cosmosdb".
	// By default it is "other".
	System string
	// TracerProvider and MeterProvider are the global ones by default.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
}

// Wrap returns a driver that records each call of d. Closing it closes d.
func Wrap(d datastore.Driver, options Options) datastore.Driver {
	if options.TracerProvider == nil {
		options.TracerProvider = otel.GetTracerProvider()
	}
	if options.MeterProvider == nil {
		options.MeterProvider = otel.GetMeterProvider()
	}
	duration, err := dbconv.NewClientOperationDuration(options.MeterProvider.Meter(scope, metric.WithSchemaURL(schemaURL)),
		metric.WithExplicitBucketBoundaries(0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10))
	if err != nil {
		otel.Handle(err) // The histogram then records nothing.
	}
	return &recorder{
		Driver:   d,
		system:   semconv.DBSystemNameKey.String(cmp.Or(options.System, "other")),
		tracer:   options.TracerProvider.Tracer(scope, trace.WithSchemaURL(schemaURL)),
		duration: duration.Inst(),
	}
}

type recorder struct {
	driver.Driver
	system   attribute.KeyValue
	tracer   trace.Tracer
	duration metric.Float64Histogram
}

func (r *recorder) Table(schema driver.Schema) driver.Table {
	t := &table{r.Driver.Table(schema), r, schema.Name}
	if expirer, ok := t.next.(driver.Expirer); ok {
		return expiringTable{t, expirer}
	}
	return t
}

// record runs one call on a table, of a batch of the given size.
func (t *table) record(ctx context.Context, operation string, batch int, call func(context.Context) error) error {
	attributes := []attribute.KeyValue{t.system, semconv.DBCollectionName(t.name), semconv.DBOperationName(operation)}
	ctx, span := t.tracer.Start(ctx, operation+" "+t.name, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attributes...))
	defer span.End()
	if batch > 1 {
		span.SetAttributes(semconv.DBOperationBatchSize(batch))
	}
	start := time.Now()
	err := call(ctx)
	if kind := errorType(err); kind != "" {
		attributes = append(attributes, semconv.ErrorTypeKey.String(kind))
		span.SetAttributes(attributes[len(attributes)-1])
		span.SetStatus(codes.Error, kind)
	}
	t.duration.Record(ctx, time.Since(start).Seconds(), metric.WithAttributes(attributes...))
	return err
}

type namedError struct {
	err  error
	name string
}

// An answer about an item is no failure of the store, so those have no name.
var errorNames = []namedError{
	{driver.ErrOutcomeUnknown, "outcome_unknown"},
	{driver.ErrNotFound, ""},
	{driver.ErrConditionFailed, ""},
	{driver.ErrCannotUpdate, "cannot_update"},
	{driver.ErrKeyReused, "key_reused"},
	{driver.ErrNotSupported, "not_supported"},
	{driver.ErrContended, "contended"},
	{context.Canceled, "canceled"},
	{context.DeadlineExceeded, "timeout"},
}

// errorType returns a name of low cardinality: ours, or the Go type of the provider's error.
func errorType(err error) string {
	if err == nil {
		return ""
	}
	if i := slices.IndexFunc(errorNames, func(named namedError) bool { return errors.Is(err, named.err) }); i >= 0 {
		return errorNames[i].name
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Sprintf("%T", err)
}
