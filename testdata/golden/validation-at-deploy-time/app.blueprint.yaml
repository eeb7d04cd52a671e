version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    metadata:
      annotations:
        celerity.datastore.validationMode: ${resources.config.spec.mode}
    spec:
      keys: {partitionKey: id}
