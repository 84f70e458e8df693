GOLANGCI_LINT ?= golangci-lint
TARGETS ?= linux/amd64 windows/amd64 darwin/arm64 linux/arm64 darwin/amd64 windows/arm64
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)

# -buildvcs stamps the commit for --version, also where `go env GOFLAGS` turns that off.
RELEASE_FLAGS = -trimpath -buildvcs=auto -ldflags='-s -w'

.PHONY: build install dist test race lint bench reference vsix check-vscode check-page screenshot

build:
	CGO_ENABLED=0 go build -buildvcs=auto -o bin/ ./cmd/pkgc ./cmd/pkgrun

# Into GOBIN, or else the folder bin of GOPATH.
install:
	CGO_ENABLED=0 go install $(RELEASE_FLAGS) ./cmd/pkgc ./cmd/pkgrun

# An archive for each target, and checksums.txt: make dist TARGETS=linux/arm64
dist:
	rm -rf dist
	set -e; for target in $(TARGETS); do \
	  os=$${target%/*} arch=$${target#*/}; echo "building $$target"; \
	  CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build $(RELEASE_FLAGS) \
	    -o 'dist/built/pkgflow-$(VERSION)'-$$os-$$arch/ ./cmd/pkgc ./cmd/pkgrun; \
	done
	go run ./cmd/internal/dist dist dist/built/*
	rm -r dist/built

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

# Type-checks the web page's script, with the extension's TypeScript.
check-page: lang/vscode/node_modules/.package-lock.json
	lang/vscode/node_modules/.bin/tsc -p cmd/internal/ui

# Needs chromium and chromedriver. It pictures each web page in bin/screenshots, and renews the README's.
screenshot:
	mkdir -p bin/screenshots
	PKG_TEST_STRICT=1 PKG_SCREENSHOTS=$(CURDIR)/bin/screenshots go test -count=1 ./cmd -run TestPageInBrowser
	cp bin/screenshots/run-light.png docs/web-page.png

lang/vscode/node_modules/.package-lock.json: lang/vscode/package-lock.json
	cd lang/vscode && npm ci

# Needs duckdb on PATH. docs/performance.md has the settings: make bench ROWS=100000 WORKLOADS=copy
bench: build
	go run ./cmd/internal/bench $(WORKLOADS)

# Rewrites docs/reference from the declarations of kinds, functions and codes.
reference:
	PKG_UPDATE=1 go test -count=1 ./cmd/internal/reference
