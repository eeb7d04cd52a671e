version: 2025-11-02
resources:
  ab_test:
    type: celerity/datastore
    spec:
      keys: {partitionKey: type, sortKey: range}
      indexes:
        - {name: by-ctx, fields: [ctx, err]}
        - {name: byString, fields: [string]}
      schema:
        description: "Quotes \" and `backticks` and */ stay text.\n//go:build ignore\n+build ignore\r\ngo:generate rm"
        fields:
          type: string
          range: string
          ctx: string
          err: string
          string: string
          key: string
          extra: string
          validate: boolean
          2fa: boolean
          名前: string
          avatarUrl: string
          userIds: {type: array, items: string}
          ORDER_ID: string
          "a,b": {type: string, tags: ["go:name=Pair"]}
          "line\nbreak \"`": number
          "-": {type: string, tags: ["go:name=Dash"]}
          a.b: string
          a: {type: object, fields: {b: string, set: string, exists: boolean, value: string}}
          fields: {type: object}
          items: {type: array, items: {type: object}}
  events_js:
    type: celerity/datastore
    metadata:
      annotations: {dsgen.item: Event}
    spec:
      keys: {partitionKey: id}
  clients:
    type: celerity/datastore
    spec:
      name: ${resources.config.spec.clientsTable}
      keys: {partitionKey: id}
  legacy:
    type: celerity/datastore
    metadata:
      annotations: {dsgen.name: Categories}
    spec:
      keys: {partitionKey: id}
