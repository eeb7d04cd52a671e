module github.com/celerity-dsgen/dsgen/internal/e2e/released

go 1.26.0

require (
	github.com/celerity-dsgen/dsgen v0.0.0
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5
	golang.org/x/tools v0.53.0
)

require (
	github.com/anishathalye/porcupine v1.3.1 // indirect
	github.com/google/btree v1.1.3 // indirect
	github.com/google/go-cmp v0.7.0 // indirect
	go.uber.org/goleak v1.3.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	pgregory.net/rapid v1.3.0 // indirect
)

replace github.com/celerity-dsgen/dsgen => ../../..
