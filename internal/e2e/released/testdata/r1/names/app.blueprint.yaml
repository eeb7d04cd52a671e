# Names that a later generator may want for itself. Each keeps the Go name that it has here.
version: 2025-11-02
transform: celerity-2026-02-27-draft
resources:
  transact:
    type: celerity/datastore
    metadata:
      annotations: {dsgen.item: Thing}
    spec:
      keys: {partitionKey: partition, sortKey: tableKey}
      indexes:
        - {name: inMonth, fields: [append]}
      schema:
        fields:
          partition: string
          tableKey: string
          append: string
          fillDefaults: string
          key: string
          extra: string
          validate: string
          2fa: string
          avatarUrl: string
          nested:
            type: object
            fields: {setIfAbsent: string, append: string, add: string, set: string, exists: string}
  close:
    type: celerity/datastore
    metadata:
      annotations: {dsgen.item: ParseThing}
    spec:
      keys: {partitionKey: type}
  views:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schemaPath: views.yaml
