resources:
  orders:
    spec:
      keys: {partitionKey: id
      name: orders
