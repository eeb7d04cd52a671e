version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    metadata:
      annotations:
        dsgen.nmae: Orders
        dsgen.item: my order
    spec:
      keys: {partitionKey: id}
      timeToLive: {fieldName: expiresAt, enabled: true}
      schemaPath: orders.yaml
