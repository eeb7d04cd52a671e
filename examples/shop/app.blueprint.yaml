version: 2025-11-02
transform: celerity-2026-02-27-draft
resources:
  products:
    type: celerity/datastore
    spec:
      keys: {partitionKey: sku}
      schema:
        description: Something that the shop sells.
        required: [name, priceCents]
        fields:
          sku: {type: string, tags: ["go:name=SKU"]}
          name: {type: string}
          priceCents: {type: number, tags: ["go:int64"]}

  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: customerId, sortKey: orderId}
      indexes:
        - {name: byStatus, fields: [status, placedAt]}
      schema:
        description: An order that a customer placed.
        required: [status, placedAt, lines, totalCents]
        fields:
          customerId: {type: string}
          orderId: {type: string}
          status: {type: string, default: pending, tags: ["go:enum=pending|paid|shipped"]}
          placedAt: {type: string, tags: ["go:time=rfc3339"]}
          totalCents: {type: number, tags: ["go:int64"]}
          paidAt: {type: string, tags: ["go:time=rfc3339"]}
          trackingCode: {type: string}
          lines:
            type: array
            items:
              type: object
              required: [sku, quantity, priceCents]
              fields:
                sku: {type: string, tags: ["go:name=SKU"]}
                quantity: {type: number, tags: ["go:int64"]}
                priceCents: {type: number, description: The price of one when it was ordered., tags: ["go:int64"]}
