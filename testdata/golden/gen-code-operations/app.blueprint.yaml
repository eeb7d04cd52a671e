version: 2025-11-02
resources:
  transact:
    type: celerity/datastore
    metadata:
      annotations: {celerity.datastore.validationMode: strict}
    spec:
      keys: {partitionKey: id}
      schemaPath: ./transact.yaml
  lenient:
    type: celerity/datastore
    metadata:
      annotations: {celerity.datastore.validationMode: warn}
    spec:
      keys: {partitionKey: id}
      schema:
        fields: {id: string, size: {type: string, tags: ["go:enum=s|l"]}}
