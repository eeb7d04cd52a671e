version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      indexes:
        - {name: dropped, fields: [status]}
        - {name: reshaped, fields: [status]}
      schema:
        required: [loosened]
        fields:
          id: string
          status: {type: string, default: pending, tags: ["go:enum=pending|lost"]}
          total: number
          sku: string
          gone: string
          tightened: string
          loosened: string
          nullableOnce: {type: string, nullable: true}
          nullableNow: string
          placedAt: number
          lines: {type: array, items: {type: object, fields: {quantity: number}}}
  rekeyed:
    type: celerity/datastore
    spec: {keys: {partitionKey: id}}
  removed:
    type: celerity/datastore
    spec: {keys: {partitionKey: id}}
  board:
    type: celerity/datastore
    spec: {keys: {partitionKey: id}, schemaPath: old-board.yaml}
