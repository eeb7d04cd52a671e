// Package golden tests the command against the cases in testdata/golden, whose
// README describes them. It holds no code but its tests.
package golden
