version: 2025-11-02
transform: celerity-2026-02-27-draft
resources:
  billing:
    type: celerity/datastore
    spec:
      keys: {partitionKey: pk, sortKey: sk}
      indexes:
        - {name: gsi1, fields: [gsi1pk, gsi1sk]}
      schemaPath: billing.yaml
