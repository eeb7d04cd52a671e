version: 2025-11-02
resources:
  app:
    type: celerity/datastore
    spec:
      keys: {partitionKey: pk, sortKey: email}
      indexes:
        - {name: byRank, fields: [rank]}
      schemaPath: app.yaml
  noDiscriminator:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schema:
        fields: {id: string}
        entities: {user: {}}
  noEntities:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schema:
        discriminator: kind
        fields: {id: string, kind: string}
