version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: customerId, sortKey: orderId}
      indexes:
        - {name: byStatus, fields: [status, orderId]}
        - {name: "\"] --> x[`odd`", fields: [status]}
      timeToLive: {fieldName: expiresAt, enabled: true}
      schema:
        description: "# Not a heading\n1. Nor a list"
        owner: payments
        tags: [pii, core]
        required: [status]
        fields:
          customerId: {type: string, classification: pii}
          orderId: string
          status: {type: string, default: pending, tags: ["go:enum=pending|paid"]}
          expiresAt: {type: number, nullable: true, tags: ["go:time=unix"]}
          a|b: {type: string, description: "A | pipe, <script>, [a link](x), *stars* and\n```a fence"}
          lines: {type: array, items: {type: object, fields: {sku: string}}}
  board:
    type: celerity/datastore
    spec:
      name: ${resources.config.spec.table}
      keys: {partitionKey: id}
      schemaPath: board.yaml
