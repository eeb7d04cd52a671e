version: 2025-11-02
transform: celerity-2026-02-27-draft
resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: customerId, sortKey: orderId}
      indexes:
        - {name: byStatus, fields: [status, placedAt]}
        - {name: byCoupon, fields: [coupon]}
      timeToLive: {fieldName: expiresAt, enabled: true}
      schema:
        required: [status, placedAt, title, totalCents, lines, gift]
        fields:
          customerId: string
          orderId: string
          status: {type: string, default: pending, tags: ["go:enum=pending|paid|shipped"]}
          placedAt: {type: string, tags: ["go:time=rfc3339"]}
          title: string
          totalCents: {type: number, tags: ["go:int64"]}
          gift: {type: boolean, default: true}
          coupon: string
          note: {type: string, nullable: true}
          weight: number
          paidAt: {type: number, tags: ["go:time=unixms"]}
          expiresAt: {type: number, tags: ["go:time=unix"]}
          labels: {type: array, items: string}
          counters: {type: object, tags: ["go:map=int64"]}
          raw: array
          "a.b/c": {type: string, tags: ["go:name=Odd"]}
          id: string
          lines:
            type: array
            items:
              type: object
              required: [sku]
              fields:
                sku: {type: string, tags: ["go:name=SKU"]}
                sizes: {type: array, items: {type: number, nullable: true}}
          address:
            type: object
            required: [city]
            fields:
              city: string
              zip: string

  readings:
    type: celerity/datastore
    spec:
      keys: {partitionKey: sensor, sortKey: at}
      schema:
        fields:
          sensor: number
          at: {type: number, tags: ["go:int64"]}

  board:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      indexes:
        - {name: byOwner, fields: [owner, kind]}
      schemaPath: board.yaml
