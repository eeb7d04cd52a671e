version: 2025-11-02
resources:
  app:
    type: celerity/datastore
    spec:
      keys: {partitionKey: hash, sortKey: amount}
      timeToLive: {fieldName: expiresAt, enabled: true}
      schemaPath: app.yaml
