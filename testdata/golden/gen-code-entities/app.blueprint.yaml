version: 2025-11-02
resources:
  appStore:
    type: celerity/datastore
    spec:
      keys: {partitionKey: pk, sortKey: sk}
      schemaPath: app-store.yaml
      indexes:
        - {name: byEmail, fields: [email]}
        - {name: byState, fields: [entityType, state]}
  accounts:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id, sortKey: part}
      schemaPath: accounts.yaml
