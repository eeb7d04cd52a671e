version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # Generated code is held to the same rules as the rest.
    generated: disable
    rules:
      # The linter cannot see that a generic type's method implements a generic interface.
      - linters: [unused]
        path: ^runtime/(datastore|typed|internal/expr)/
        text: \b(updateArg|projected|projects|query)\b.* is unused
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
