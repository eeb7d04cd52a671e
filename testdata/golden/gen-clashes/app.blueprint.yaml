version: 2025-11-02
resources:
  users:
    type: celerity/datastore
    spec:
      keys: {partitionKey: user_id}
      indexes:
        - {name: by-name, fields: [name]}
        - {name: byName, fields: [name, user_id]}
      schema:
        fields:
          user_id: string
          userId: string
          name: string
          foo: {type: object, fields: {bar: {type: object}}}
          foo_bar: {type: object}
          size: {type: string, tags: ["go:enum=x-large|x_large"]}
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
  newOrders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
