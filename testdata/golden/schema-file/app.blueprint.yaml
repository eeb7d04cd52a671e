version: 2025-11-02
resources:
  missing:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schemaPath: schemas/order.yaml
  folder:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schemaPath: schemas
  empty:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schemaPath: schemas/orders.yaml
  list:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schemaPath: schemas/list.yaml
  typo:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schemaPath: schemas/typo.yaml
