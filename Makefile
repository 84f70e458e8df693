GOLANGCI_LINT ?= golangci-lint

.PHONY: build test race lint bench

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/pkgc ./cmd/pkgrun

test:
	go test ./...

# The scheduler, the dataflow engine and the scripts that run steps side by side.
race:
	CGO_ENABLED=1 go test -race ./runtime/run ./runtime/internal/dataflow ./runtime/internal/turns
	CGO_ENABLED=1 go test -race ./cmd -run 'TestScripts/(control|handlers|children|transactions)'

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...

# Needs duckdb on PATH. docs/performance.md has the settings: make bench ROWS=100000 WORKLOADS=copy
bench: build
	go run ./cmd/internal/bench $(WORKLOADS)
