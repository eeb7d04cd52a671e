# The store that `make demo` runs on, such as STORE=postgres://localhost/shop.
STORE ?= memory:
PACKAGES ?= ./...
LINT_VERSION := 2.12.2
LINT_HOME := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/celerity-dsgen/golangci-lint-$(LINT_VERSION)
LINT := $(LINT_HOME)/bin/golangci-lint
# The benchmarks' peers are a module of their own, which users never download.
PEERS := go -C runtime/internal/peers
# So is the gate, which holds today's code to what was released.
GATE := go -C internal/e2e/released
# The tests that need no server also run on the Go release after the one that go.mod asks for.
NEXT_GO := go1.27.3
SERVERLESS = $(shell go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.TestImports}} {{.XTestImports}}{{end}}' ./... | grep -v -e /testserver -e /doctest | cut -d' ' -f1)
# These start no goroutines, so the race detector would only slow them.
SEQUENTIAL := ./blueprint/... ./generator/... ./internal/e2e/... ./internal/cli/introspect
# The stores' suites take longest, so they start first.
CONCURRENT = $(filter-out $(shell go list $(SEQUENTIAL)),$(shell go list ./runtime/dynamodb ./runtime/postgres ./runtime/cosmos ./runtime/firestore ./...))

export STORE
# A cache that is shared would report another checkout's paths, which no exclusion matches.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
export AWS_EC2_METADATA_DISABLED := true

.PHONY: demo test test-next-go test-latest gate freeze servers lint generate differential bench bench-codecs bench-postgres bench-startup bench-memory bench-items bench-transfer bench-gen bench-compile

# Generates the example's package, and plays one customer's visit.
demo:
	go generate ./examples/...
	go run $(if $(filter-out memory:,$(STORE)),-tags stores) ./examples/shop -demo -store "$$STORE"

# Runs every test, on every store. The race detector changes allocation counts, so those run apart.
# The stores' suites wait on servers and backoffs, so one more package runs than there are cores.
test: servers
	@echo go test -race ./...
	@go test -race -timeout 14m -p $$(($$(getconf _NPROCESSORS_ONLN) + 1)) $(CONCURRENT)
	go test $(SEQUENTIAL)
	go test -run Allocat ./runtime/typed ./runtime/dynamodb ./runtime/postgres ./runtime/firestore ./runtime/cosmos
	$(PEERS) test ./lambda
	$(MAKE) gate

test-next-go:
	GOTOOLCHAIN=$(NEXT_GO) go test $(SERVERLESS)
	GOTOOLCHAIN=$(NEXT_GO) go test -run Vet ./internal/cli

# go.mod has the oldest versions that pass. This tests the newest, in a copy of the checkout.
# PACKAGES narrows the run, as in PACKAGES=./runtime/dynamodb/...
test-latest: servers
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
		git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$$dir" && cd "$$dir" && \
		go get -t -u $(PACKAGES) && go mod tidy && go test -timeout 14m $(TESTFLAGS) $(PACKAGES)

# Checks that programs written against a release still work, and that what it stored still opens.
gate:
	$(GATE) test -count=1 ./...

# Adds a release to the gate, as in `make freeze RELEASE=v1.2.0`.
freeze:
	$(if $(RELEASE),,$(error name a tag or a commit, as in RELEASE=v1.2.0))
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && git archive -o "$$dir/release.tar" '$(RELEASE)' && \
		tar -xf "$$dir/release.tar" -C "$$dir" && $(GATE) run ./freeze "$$dir"

# Installs the test servers that are missing, and names those that cannot be set up.
servers:
	go run ./internal/testserver/withstore

lint: $(LINT) bin/go.mod
	go build -tags stores ./...
	go vet -tags stores ./...
	$(LINT) run --build-tags stores ./...
	$(PEERS) vet ./...
	cd runtime/internal/peers && $(LINT) run ./...
	$(GATE) vet ./...
	cd internal/e2e/released && $(LINT) run ./...

$(LINT):
	if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p $(LINT_HOME) -c conda-forge golangci-lint=$(LINT_VERSION); \
	else \
		GOBIN=$(LINT_HOME)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION); \
	fi

# Rewrites all generated code, the golden cases included.
generate:
	go generate ./...
	go test ./internal/e2e/golden -run 'TestGolden$$' -update

# Compares 100,000 random operations on each store with the memory driver's results.
differential: servers
	DSGEN_DIFFERENTIAL_OPS=100000 go test -timeout 0 -run 'Conformance.*/Differential|Conformance.*/./Differential' ./runtime/...

# Runs every benchmark beside its peers, and prints the ratios. Each part is a target too.
bench: bench-codecs bench-postgres bench-startup bench-memory bench-items bench-transfer bench-gen

BENCH := test -run '^$$' -timeout 0
compare = $(PEERS) tool benchstat -filter '-.unit:B/op' -table .name -row .fullname -ignore .config -col $(1) $(CURDIR)/bin/$@.txt
ROUNDS ?= 20

# Many short rounds spread the machine's noise over all sides alike.
bench-codecs: bin/go.mod
	$(PEERS) test -c -o $(CURDIR)/bin/ . ./decode
	GOTOOLCHAIN=$(NEXT_GO) $(PEERS) test -c -o $(CURDIR)/bin/decode-next.test ./decode
	go test -c -o bin/ ./runtime/typed ./runtime/firestore ./runtime/cosmos
	for round in $$(seq $(ROUNDS)); do for suite in peers decode decode-next typed firestore cosmos; do \
		bin/$$suite.test -test.run '^$$' -test.bench 'DynamoDB|Decode|Page' -test.benchtime 0.2s || exit; \
	done; done >bin/$@.txt
	$(call compare,/by)

bench-postgres: bin/go.mod
	go $(BENCH) -bench . -benchtime 1s -count 6 ./runtime/postgres >bin/$@.txt
	$(call compare,/clients)

bench-startup:
	$(PEERS) $(BENCH) -bench Startup -benchtime 100x

bench-memory: bin/go.mod
	$(PEERS) $(BENCH) -bench Memory -benchtime 0.3s -count 6 >bin/$@.txt
	$(call compare,/by)

bench-items: bin/go.mod
	$(PEERS) $(BENCH) -bench PostgresItems -benchtime 0.5s -count 6 >bin/$@.txt
	$(call compare,/size)

# These report their ratios themselves.
bench-transfer:
	go $(BENCH) -bench 'Load/items=200000$$|Copy|WorkersOnPostgres' -benchtime 3x -count 3 -p 1 ./internal/cli ./runtime/bulk
	go $(BENCH) -bench 'Load/items=2000000' -benchtime 1x ./internal/cli

bench-gen: bench-compile
	$(PEERS) $(BENCH) -bench Gen -count 6 >bin/$@.txt
	$(call compare,/size)

# Compiles generated code beside that of the first release, or of RELEASE.
bench-compile:
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && git archive '$(or $(RELEASE),71718cc)' | tar -x -C "$$dir" && \
		DSGEN_RELEASE="$$dir" $(PEERS) $(BENCH) -bench Compile -benchtime 10x

# As a module of its own, it stays out of the zip that the tests make of this one.
bin/go.mod:
	mkdir -p bin
	echo 'module bin' >$@
