version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    spec:
      name: ${resources.config.spec.table}
      keys: {partitionKey: id}
