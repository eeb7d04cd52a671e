# The store that `make demo` runs on, such as STORE=postgres://localhost/shop.
STORE ?= memory:
LINT_VERSION := 2.12.2
LINT_HOME := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/celerity-dsgen/golangci-lint-$(LINT_VERSION)
LINT := $(LINT_HOME)/bin/golangci-lint

export STORE
# A cache that is shared would report another checkout's paths, which no exclusion matches.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
export AWS_EC2_METADATA_DISABLED := true

.PHONY: demo test servers lint generate differential bench

# Generates the example's package, and plays one customer's visit.
demo:
	go generate ./examples/...
	go run $(if $(filter-out memory:,$(STORE)),-tags stores) ./examples/shop -demo -store "$$STORE"

# Runs every test, on every store. The race detector changes allocation counts, so those run apart.
test: servers
	go test -race -timeout 14m ./...
	go test -run Allocat ./runtime/typed ./runtime/dynamodb ./runtime/postgres ./runtime/firestore

# Installs the test servers that are missing, and names those that cannot be set up.
servers:
	go run ./internal/testserver/withstore

lint: $(LINT)
	go build -tags stores ./...
	go vet -tags stores ./...
	$(LINT) run --build-tags stores ./...

$(LINT):
	if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p $(LINT_HOME) -c conda-forge golangci-lint=$(LINT_VERSION); \
	else \
		GOBIN=$(LINT_HOME)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION); \
	fi

# Rewrites all generated code, the golden cases included.
generate:
	go generate ./...
	go test ./internal/golden -run 'TestGolden$$' -update

# Compares 100,000 random operations on each store with the memory driver's results.
differential: servers
	DSGEN_DIFFERENTIAL_OPS=100000 go test -timeout 0 -run 'Conformance.*/Differential|Conformance.*/./Differential' ./runtime/...

# Runs every benchmark beside its peers, and prints the ratios. The large ones run once.
PEERS := go -C runtime/internal/peers
BENCHSTAT := $(PEERS) tool benchstat
bench: servers
	@mkdir -p bin
	for round in 1 2 3 4 5 6; do \
		$(PEERS) test -bench DynamoDB -benchtime 0.5s && \
		go test -run '^$$' -bench . -benchtime 0.5s ./runtime/typed || exit; \
	done >bin/codecs.txt
	$(BENCHSTAT) -col /by -ignore pkg $(CURDIR)/bin/codecs.txt
	$(PEERS) test -timeout 0 -bench Memory -benchtime 0.5s >bin/memory.txt
	$(BENCHSTAT) -col /by $(CURDIR)/bin/memory.txt
	go test -p 1 -run '^$$' -bench . -benchtime 4s ./runtime/postgres ./runtime/firestore
	$(PEERS) test -timeout 0 -bench 'Postgres|Gen'
