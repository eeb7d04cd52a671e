version: 2025-11-02
resources:
  app:
    type: celerity/datastore
    spec:
      keys: {partitionKey: pk, sortKey: sk}
      indexes:
        - {name: gsi1, fields: [gsi1pk, rank]}
        - {name: gsi2, fields: [gsi1pk, kind]}
      schemaPath: app.yaml
