version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schema:
        fields:
          id: string
          inexact: {type: number, default: 9007199254740993}
          fraction: {type: number, tags: ["go:int64"], default: 1.5}
          huge: {type: number, tags: ["go:int64"], default: 1e19}
          status: {type: string, tags: ["go:enum=pending|paid"], default: payed}
          at: {type: string, tags: ["go:time=rfc3339"], default: now}
          flags: {type: object, tags: ["go:map=boolean"], default: {on: yes please}}
