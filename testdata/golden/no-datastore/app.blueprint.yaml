version: 2025-11-02
includes: {}
resources:
  orders:
    type: celerity/dataStore
  users:
    spec:
      keys: {partitionKey: id}
