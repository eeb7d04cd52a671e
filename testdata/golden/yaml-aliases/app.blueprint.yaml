version: 2025-11-02
resources:
  orders: &table
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
  baskets:
    <<: *table
