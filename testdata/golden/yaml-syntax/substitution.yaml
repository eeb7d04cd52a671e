resources:
  orders:
    spec:
      keys: {partitionKey: ${variables.key}}
