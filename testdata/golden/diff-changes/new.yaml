version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      timeToLive: {fieldName: placedAt, enabled: true}
      indexes:
        - {name: reshaped, fields: [status, total]}
        - {name: onOldField, fields: [sku]}
        - {name: onNewField, fields: [region]}
      schema:
        required: [tightened, currency, owner]
        fields:
          id: string
          status: {type: string, default: paid, tags: ["go:enum=pending|paid"]}
          total: {type: number, tags: ["go:int64"]}
          sku: {type: string, classification: internal, tags: ["go:name=SKU"]}
          tightened: string
          loosened: string
          nullableOnce: string
          nullableNow: {type: string, nullable: true}
          placedAt: number
          lines: {type: array, items: {type: object, fields: {quantity: string}}}
          region: string
          currency: {type: string, default: GBP}
          owner: string
  rekeyed:
    type: celerity/datastore
    metadata:
      annotations: {dsgen.item: Thing}
    spec: {name: things, keys: {partitionKey: id, sortKey: at}}
  added:
    type: celerity/datastore
    spec: {keys: {partitionKey: id}}
  board:
    type: celerity/datastore
    spec: {keys: {partitionKey: id}, schemaPath: new-board.yaml}
