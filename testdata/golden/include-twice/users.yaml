version: 2025-11-02
resources:
  users:
    type: celerity/datastore
    spec:
      name: users-${variables.region}
      keys:
        partitionKey: ${variables.key}
variables:
  region: {type: string}
  key: {type: string}
