GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint bench

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/pkgc ./cmd/pkgrun

test:
	go test ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...

# Needs duckdb on PATH. docs/performance.md has the settings: make bench ROWS=100000 WORKLOADS=copy
bench: build
	go run ./cmd/internal/bench $(WORKLOADS)
