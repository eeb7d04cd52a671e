version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: paid, sortKey: note}
      indexes:
        - {name: byCity, fields: [address.city]}
        - {name: byAddress, fields: [address]}
        - {name: byRevision, fields: [_celerity_rev]}
      timeToLive: {fieldName: note, enabled: true}
      schema:
        paid: boolean
        note: {type: string, nullable: true}
        address: {type: object, fields: {city: string}}
  users:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id, sortKey: id}
