version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - nilerr
    - nolintlint
    - reassign
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errorlint:
      errorf: false # %v is how a cause is kept out of the chain on purpose
    nolintlint:
      require-explanation: true
      require-specific: true
    # The import column of docs/architecture.md. Tests may import anything.
    depguard:
      rules:
        lang:
          list-mode: lax
          files: ["${base-path}/lang/**", "!$test"]
          allow: [pkgflow/lang]
          deny:
            - {pkg: pkgflow/, desc: lang imports nothing else of ours}
        compiler:
          list-mode: lax
          files: ["${base-path}/compiler/**", "!$test"]
          allow: [pkgflow/compiler, pkgflow/lang]
          deny:
            - {pkg: pkgflow/, desc: the compiler imports only lang}
        border:
          list-mode: lax
          files: ["${base-path}/compiler/{bundle,internal/rewrite,ir,scan,spec,types}/**", "!$test"]
          allow: [pkgflow/compiler/internal/rewrite, pkgflow/compiler/ir, pkgflow/compiler/scan, pkgflow/compiler/spec, pkgflow/compiler/types, pkgflow/lang/diag]
          deny:
            - {pkg: pkgflow/, desc: "the runtime imports this package, and must reach neither the parser nor the checker through it"}
        runtime:
          list-mode: lax
          files: ["${base-path}/runtime/**", "!$test"]
          allow: [pkgflow/runtime, pkgflow/compiler/bundle, pkgflow/compiler/ir, pkgflow/compiler/scan, pkgflow/compiler/spec, pkgflow/compiler/types]
          deny:
            - {pkg: pkgflow/, desc: "the runtime imports only the compiler's IR, bundles, types, specs and scans"}
        stdlib:
          list-mode: lax
          files: ["${base-path}/stdlib/**", "!$test"]
          allow: [pkgflow/stdlib, pkgflow/runtime, pkgflow/compiler/ir, pkgflow/compiler/scan, pkgflow/compiler/spec, pkgflow/compiler/types]
          deny:
            - {pkg: pkgflow/, desc: "stdlib imports only the runtime and the compiler's IR, types, specs and scans"}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
