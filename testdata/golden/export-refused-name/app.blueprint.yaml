version: 2025-11-02
resources:
  "orders\n-- DROP TABLE x":
    type: celerity/datastore
    metadata:
      annotations: {dsgen.name: Orders}
    spec:
      name: my "orders"
      keys: {partitionKey: "customer's id", sortKey: placedAt}
      indexes:
        - {name: byStatus, fields: [status, placedAt]}
      timeToLive: {fieldName: expiresAt, enabled: true}
      schema: {"customer's id": string, placedAt: number, status: string, expiresAt: number}
  users:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
