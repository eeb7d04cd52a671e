version: 2025-11-02
transform: celerity-2026-02-27-draft

variables:
  stage: {type: string, default: dev}

values:
  prefix:
    type: string
    value: shop-${variables.stage}

resources:
  users:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schemaPath: users.yaml

  orders:
    type: celerity/datastore
    metadata:
      annotations: {dsgen.item: Sale}

    spec:
      name: ${values.prefix}-orders
      keys: {partitionKey: customerId, sortKey: number}
      indexes:
        - {name: byStatus, fields: [status]}
      timeToLive: {fieldName: expiresAt, enabled: true}
      schema:
        required: [status]
        fields:
          customerId: string
          number: {type: number, tags: ["go:int64"]}
          status: {type: string, default: open}
          expiresAt: {type: number, nullable: true}
        description: |
          An order from the "café".
          It expires unless it is paid.
