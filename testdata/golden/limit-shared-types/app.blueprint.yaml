version: 2025-11-02
resources:
  app:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schemaPath: app.yaml
