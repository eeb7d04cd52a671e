version: 2025-11-02
resources:
  board/v2:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schemaPath: board.yaml
