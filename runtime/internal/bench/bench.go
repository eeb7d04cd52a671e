// Package bench measures one side of a comparison, and pins allocations.
package bench

import (
	"syscall"
	"testing"
)

// Measure runs a sub-benchmark that also reports processor time. Unlike the time that
// passes, that counts the collector's work, and not the wait for a core.
func Measure(b *testing.B, name string, run func()) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		before := spent(b)
		for b.Loop() {
			run()
		}
		b.ReportMetric(float64(spent(b)-before)/float64(b.N), "cpu-ns/op")
	})
}

func spent(b *testing.B) int64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return usage.Utime.Nano() + usage.Stime.Nano()
}
