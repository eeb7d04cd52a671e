version: 2025-11-02
resources:
  order_items:
    type: celerity/datastore
    spec:
      keys: {partitionKey: "customer's id", sortKey: placedAt}
      indexes:
        - {name: byStatus, fields: [status, placedAt]}
      timeToLive: {fieldName: expiresAt, enabled: true}
      schema: {"customer's id": string, placedAt: number, status: string, expiresAt: number}
  users:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      indexes:
        - {name: byEmail, fields: [email]}
