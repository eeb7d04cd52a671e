version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    spec:
      name: shop
      keys: {partitionKey: ordrId, sortkey: placedAt}
      billingMode: onDemand
      indexes:
        - {name: byStatus, fields: [status]}
      timeToLive: {fieldName: expiresAt}
      schema:
        fields:
          orderId: {type: string, nulable: true}
          state: {type: string, enum: [open, paid]}
          address: {type: object, properties: {}}
  baskets:
    type: celerity/datastore
    spec:
      name: shop
      keys: {partitionKey: id}
  users:
    type: celerity/datastore
    spec:
      name:
      keys: {partitionKey: id}
