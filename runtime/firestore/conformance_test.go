package firestore_test

import (
	"math"
	"os"
	"testing"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/genproto/googleapis/type/latlng"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/celerity-dsgen/dsgen/internal/testserver/fsserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
)

func TestConformance(t *testing.T) {
	// A long differential run adds fractions to 2^53, and small steps to floats beyond it. Both
	// are listed exceptions, which TestUpdatesWithoutARead pins, so it draws no long numbers.
	var undrawn drivertest.Values
	if os.Getenv("DSGEN_DIFFERENTIAL_OPS") != "" {
		undrawn = drivertest.LongNumbers
	}
	drivertest.Run(t, drivertest.Harness{
		MayRefuse:    undrawn,
		Open:         func(t *testing.T) datastore.Driver { return watch(t, emulator(t).Addr) },
		NativeValues: nativeValues(t),
		LargeItems:   true,
		Addr:         takeTurns(t, emulator(t).Addr),
		OpenAt:       func(t *testing.T, addr string) datastore.Driver { return openURL(t, fsserver.URL(takeTurns(t, addr))) },
		Throttle:     throttle,
	})
}

func nativeValues(t *testing.T) (values []driver.Value) {
	for _, native := range []*pb.Value{
		{ValueType: &pb.Value_TimestampValue{TimestampValue: &timestamppb.Timestamp{Seconds: 1e9, Nanos: 1000}}},
		{ValueType: &pb.Value_BytesValue{BytesValue: []byte{0, 0xff}}},
		{ValueType: &pb.Value_ReferenceValue{ReferenceValue: database + "/documents/a/b"}},
		{ValueType: &pb.Value_GeoPointValue{GeoPointValue: &latlng.LatLng{Latitude: 54, Longitude: -1}}},
		{ValueType: &pb.Value_DoubleValue{DoubleValue: math.Inf(-1)}},
	} {
		data, err := proto.MarshalOptions{Deterministic: true}.Marshal(native)
		must(t, err)
		values = append(values, driver.OpaqueValue(document.Store, string(data), len(data)))
	}
	return values
}
