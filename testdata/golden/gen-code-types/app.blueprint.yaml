version: 2025-11-02
resources:
  devices:
    type: celerity/datastore
    spec:
      keys: {partitionKey: region, sortKey: seenAt}
      indexes:
        - {name: byOwner, fields: [owner, serial]}
        - {name: byLevel, fields: [level]}
      timeToLive: {fieldName: expiresAt, enabled: true}
      schema:
        description: |
          One sighting of a device.

          It has a field of each kind.
        required: [serial, active, limits, note]
        fields:
          region: {type: string, tags: ["go:enum=eu|us-east"]}
          seenAt: {type: string, tags: ["go:time=rfc3339"]}
          serial: {type: number, tags: ["go:int64"], default: 9007199254740993}
          owner: {type: string, nullable: true, classification: pii, description: Who has it.}
          level: {type: number, default: "0.5"}
          charge: {type: number, nullable: true}
          active: {type: boolean, default: true}
          note: {type: string, nullable: true, default: null}
          mode: {type: string, tags: ["go:enum=IDLE|IN_USE"], default: IN_USE}
          expiresAt: {type: number, tags: ["go:time=unix"]}
          bootedAt: {type: number, tags: ["go:time=unixms"], default: 1769860800123}
          counters: {type: object, tags: ["go:map=int64"], default: {boots: 1}}
          labels: {type: array, items: string, default: [new]}
          samples: {type: array, items: {type: number, nullable: true}, default: [1, null]}
          grid: {type: array, items: {type: array, items: boolean}}
          raw: {type: array, default: [1, two, {three: [true, null]}]}
          settings: {type: object, default: {theme: dark}}
          history:
            type: array
            items:
              type: object
              fields:
                event: {type: string, default: boot}
          limits:
            type: object
            required: [daily]
            fields:
              daily: {type: number, tags: ["go:int64"], default: 100}
              burst:
                type: object
                nullable: true
                default: {size: 5}
                fields:
                  size: {type: number}
                  window: {type: number, default: 60}
