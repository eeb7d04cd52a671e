version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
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
    # The import rules of docs/architecture.md. Each lists all that its files may import of this module.
    depguard:
      rules:
        schema:
          list-mode: lax
          files: ["${base-path}/schema/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/internal/diag
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: the schema knows nothing of blueprints or Go or stores}
        blueprint:
          list-mode: lax
          files: ["${base-path}/blueprint/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/blueprint
            - github.com/celerity-dsgen/dsgen/schema
            - github.com/celerity-dsgen/dsgen/internal/diag
            - github.com/celerity-dsgen/dsgen/internal/textfile
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: a blueprint is read into the schema alone}
        generator:
          list-mode: lax
          files: ["${base-path}/generator/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/generator
            - github.com/celerity-dsgen/dsgen/schema
            - github.com/celerity-dsgen/dsgen/internal/diag
            - github.com/celerity-dsgen/dsgen/internal/storage/keytemplate
            - github.com/celerity-dsgen/dsgen/internal/storage/scalar
            - github.com/celerity-dsgen/dsgen/runtime/driver$
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: the generator works from the schema and the stored forms alone}
        runtime:
          list-mode: lax
          files: ["${base-path}/runtime/**", "${base-path}/internal/storage/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/runtime/
            - github.com/celerity-dsgen/dsgen/internal/storage/
            - github.com/celerity-dsgen/dsgen/internal/faultproxy
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: the runtime imports nothing of the tool's}
        driver:
          list-mode: lax
          files: ["${base-path}/runtime/driver/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/runtime/driver$
            - github.com/celerity-dsgen/dsgen/runtime/driver/
            - github.com/celerity-dsgen/dsgen/runtime/internal/known
            - github.com/celerity-dsgen/dsgen/runtime/internal/limit
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: package driver is the lowest layer}
        engine:
          list-mode: lax
          files: ["${base-path}/runtime/internal/**", "!$test", "!${base-path}/runtime/internal/sample/**", "!${base-path}/runtime/internal/modelled/**"]
          allow:
            - github.com/celerity-dsgen/dsgen/runtime/driver$
            - github.com/celerity-dsgen/dsgen/runtime/driver/
            - github.com/celerity-dsgen/dsgen/runtime/internal/
            - github.com/celerity-dsgen/dsgen/internal/storage/dynamoname
            - github.com/celerity-dsgen/dsgen/internal/storage/keytemplate
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: the engine is below datastore and knows no store}
        datastore:
          list-mode: lax
          files: ["${base-path}/runtime/datastore/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/runtime/driver$
            - github.com/celerity-dsgen/dsgen/runtime/driver/
            - github.com/celerity-dsgen/dsgen/runtime/internal/
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: datastore is below typed and knows no store}
        typed:
          list-mode: lax
          files: ["${base-path}/runtime/typed/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/runtime/datastore
            - github.com/celerity-dsgen/dsgen/runtime/driver$
            - github.com/celerity-dsgen/dsgen/runtime/driver/
            - github.com/celerity-dsgen/dsgen/runtime/internal/
            - github.com/celerity-dsgen/dsgen/runtime/typed/
            - github.com/celerity-dsgen/dsgen/internal/storage/keytemplate
            - github.com/celerity-dsgen/dsgen/internal/storage/scalar
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: typed knows no store}
        memory:
          list-mode: lax
          files: ["${base-path}/runtime/memory/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/runtime/memory
            - github.com/celerity-dsgen/dsgen/runtime/datastore
            - github.com/celerity-dsgen/dsgen/runtime/driver$
            - github.com/celerity-dsgen/dsgen/runtime/driver/
            - github.com/celerity-dsgen/dsgen/runtime/internal/
            - github.com/celerity-dsgen/dsgen/internal/storage/
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: a driver imports no other driver}
        postgres:
          list-mode: lax
          files: ["${base-path}/runtime/postgres/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/runtime/postgres
            - github.com/celerity-dsgen/dsgen/runtime/datastore
            - github.com/celerity-dsgen/dsgen/runtime/driver$
            - github.com/celerity-dsgen/dsgen/runtime/driver/
            - github.com/celerity-dsgen/dsgen/runtime/internal/
            - github.com/celerity-dsgen/dsgen/internal/storage/
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: a driver imports no other driver}
        dynamodb:
          list-mode: lax
          files: ["${base-path}/runtime/dynamodb/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/runtime/dynamodb
            - github.com/celerity-dsgen/dsgen/runtime/datastore
            - github.com/celerity-dsgen/dsgen/runtime/driver$
            - github.com/celerity-dsgen/dsgen/runtime/driver/
            - github.com/celerity-dsgen/dsgen/runtime/internal/
            - github.com/celerity-dsgen/dsgen/internal/storage/
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: a driver imports no other driver}
        firestore:
          list-mode: lax
          files: ["${base-path}/runtime/firestore/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/runtime/firestore
            - github.com/celerity-dsgen/dsgen/runtime/datastore
            - github.com/celerity-dsgen/dsgen/runtime/driver$
            - github.com/celerity-dsgen/dsgen/runtime/driver/
            - github.com/celerity-dsgen/dsgen/runtime/internal/
            - github.com/celerity-dsgen/dsgen/internal/storage/
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: a driver imports no other driver}
        cosmos:
          list-mode: lax
          files: ["${base-path}/runtime/cosmos/**", "!$test"]
          allow:
            - github.com/celerity-dsgen/dsgen/runtime/cosmos
            - github.com/celerity-dsgen/dsgen/runtime/datastore
            - github.com/celerity-dsgen/dsgen/runtime/driver$
            - github.com/celerity-dsgen/dsgen/runtime/driver/
            - github.com/celerity-dsgen/dsgen/runtime/internal/
            - github.com/celerity-dsgen/dsgen/internal/storage/
          deny:
            - {pkg: github.com/celerity-dsgen/dsgen/, desc: a driver imports no other driver}
    # A switch over the kinds or the operators that drivers are sent must name each, so that a new one is never taken for another.
    exhaustive:
      default-signifies-exhaustive: false
      ignore-enum-types: ^(reflect\.Kind|google\.golang\.org/grpc/codes\.Code)$
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # Generated code is held to the same rules as the rest.
    generated: disable
    rules:
      - linters: [exhaustive]
        path-except: ^(runtime|internal/storage)/
      - linters: [exhaustive]
        path: _test\.go$
      # A benchmark's peer wrote this.
      - linters: [unconvert]
        path: _easyjson\.go$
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
