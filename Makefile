GOLANGCI_LINT ?= golangci-lint

.PHONY: build test race lint bench reference vsix check-vscode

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

# The VS Code extension needs Node.js 20 or later.
vsix: lang/vscode/node_modules/.package-lock.json
	mkdir -p bin
	cd lang/vscode && npm run vsix

check-vscode: lang/vscode/node_modules/.package-lock.json
	cd lang/vscode && npm run check

lang/vscode/node_modules/.package-lock.json: lang/vscode/package-lock.json
	cd lang/vscode && npm ci

# Needs duckdb on PATH. docs/performance.md has the settings: make bench ROWS=100000 WORKLOADS=copy
bench: build
	go run ./cmd/internal/bench $(WORKLOADS)

# Rewrites docs/reference from the declarations of kinds, functions and codes.
reference:
	PKG_UPDATE=1 go test -count=1 ./cmd/internal/reference
