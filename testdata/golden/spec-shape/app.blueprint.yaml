version: 2025-11-02
resources:
  noKeys:
    type: celerity/datastore
    spec:
      key: {partitionKey: id}
  keysAsText:
    type: celerity/datastore
    spec:
      name: 2025
      keys: id
  noPartitionKey:
    type: celerity/datastore
    spec:
      keys: {sortKey: at}
  emptyName:
    type: celerity/datastore
    spec:
      name: ""
      keys: {partitionKey: id}
      name: twice
  indexes:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      indexes:
        - byEmail
        - {fields: [email]}
  indexFields:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      indexes:
        - {fields: [email]}
        - {name: none, fields: []}
        - {name: three, fields: [a, b, c]}
        - {name: text, fields: email}
        - {name: same, fields: [email, email]}
        - {name: same, fields: [status]}
  expiry:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      timeToLive: {fieldName: expiresAt, enabled: yes}
  expiryField:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      timeToLive: {enabled: true}
  noSpec:
    type: celerity/datastore
    specs: {}
  specAsList:
    type: celerity/datastore
    spec: [id]
  "":
    type: celerity/datastore
  noSpec:
    type: celerity/topic
