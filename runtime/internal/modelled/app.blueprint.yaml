version: 2025-11-02
resources:
  app:
    type: celerity/datastore
    spec:
      keys: {partitionKey: pk, sortKey: sk}
      indexes:
        - {name: gsi1, fields: [gsi1pk, gsi1sk]}
        - {name: inverted, fields: [sk, pk]}
      schemaPath: ./app.yaml

  logins:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id, sortKey: host}
      indexes:
        - {name: byName, fields: [shown]}
      schema:
        description: Templates without entities, and a key with MarshalText.
        fields:
          id: {type: string, tags: ["go:key={realm}/{email:lower}/{day}"]}
          host: {type: string, tags: ["go:text=net/netip.Addr"]}
          shown: {type: string, tags: ["go:key={{{name}}} <{email}>"]}
          realm: string
          email: string
          day: {type: string, tags: ["go:time=date"]}
          name: string

  wares:
    type: celerity/datastore
    spec:
      keys: {partitionKey: tenant, sortKey: code}
      schema:
        description: An item with a field of each tag.
        required: [name, archived, lines, counts, sizes, secret, note]
        fields:
          tenant: {type: string, tags: ["go:type=github.com/celerity-dsgen/dsgen/runtime/internal/modelled/own.TenantID"]}
          code: {type: string, tags: ["go:type=Code"]}
          name: {type: string, default: unnamed}
          archived: {type: boolean, default: false}
          note: {type: string, nullable: true}
          grade: {type: string, default: B+, tags: ["go:enum=B+|B|B-", "go:const=BPlus:B+", "go:const=BMinus:B-"]}
          serial: {type: number, tags: ["go:int64", "go:type=github.com/celerity-dsgen/dsgen/runtime/internal/modelled/own.Serial"]}
          shelfLife: {type: number, default: 60000000000, tags: ["go:int64", "go:type=time.Duration"]}
          origin: {type: string, tags: ["go:text=net/netip.Addr"]}
          rate: {type: number, tags: ["go:text=github.com/celerity-dsgen/dsgen/runtime/internal/modelled/own.Decimal"]}
          secret: {type: string, tags: ["go:bytes", "go:json=-"]}
          photo: {type: string, tags: ["go:bytes"]}
          labels: {type: array, items: string, tags: ["go:set"]}
          sizes: {type: array, items: {type: number, tags: ["go:int64"]}, tags: ["go:set"]}
          madeAt: {type: string, tags: ["go:time=rfc3339ms"]}
          soldAt: {type: string, tags: ["go:time=rfc3339s"]}
          bestBefore: {type: string, tags: ["go:time=date"]}
          seenAt: {type: number, tags: ["go:time=unix", "go:type=github.com/celerity-dsgen/dsgen/runtime/internal/modelled/own.Moment"]}
          checks: {type: array, items: {type: number, tags: ["go:time=unixms"]}}
          counts: {type: object, tags: ["go:map=int64"]}
          prices: {type: object, tags: ["go:map=Money"]}
          cost:
            type: object
            tags: ["go:type=Money"]
            required: [cents, currency]
            fields:
              cents: {type: number, tags: ["go:int64"]}
              currency: {type: string, default: EUR}
          lines:
            type: array
            items:
              type: object
              required: [price, count]
              fields:
                price:
                  type: object
                  tags: ["go:type=Money"]
                  required: [currency, cents]
                  fields:
                    currency: {type: string, default: EUR}
                    cents: {type: number, tags: ["go:int64"]}
                count: {type: number, default: 1, tags: ["go:int64"]}
                gift: {type: boolean, default: true}
          meta: {type: object}
          mixed: {type: array}
          trail: {type: object, required: [steps], fields: {steps: {type: array}}}

  plain:
    type: celerity/datastore
    spec:
      keys: {partitionKey: pk, sortKey: sk}
      schemaPath: ./plain.yaml

  tasks:
    type: celerity/datastore
    spec:
      keys: {partitionKey: pk, sortKey: sk}
      indexes:
        - {name: gsi1pk-gsi1sk-index, fields: [gsi1pk, gsi1sk]}
      schemaPath: ./electrodb.yaml
