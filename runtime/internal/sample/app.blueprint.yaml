version: 2025-11-02
transform: celerity-2026-02-27-draft
resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: customerId, sortKey: orderId}
      indexes:
        - {name: byStatus, fields: [status, placedAt]}
      schema:
        required: [status, totalCents, currency, placedAt, attempts, gift, email, labels, shipping, lines]
        fields:
          customerId: {type: string}
          orderId: {type: string}
          status: {type: string}
          totalCents: {type: number, tags: ["go:int64"]}
          currency: {type: string}
          placedAt: {type: number, tags: ["go:int64"]}
          attempts: {type: number, tags: ["go:int64"]}
          gift: {type: boolean}
          email: {type: string}
          labels: {type: array, items: {type: string}}
          shipping:
            type: object
            required: [street, city, postcode]
            fields: {street: string, city: string, postcode: string}
          lines:
            type: array
            items:
              type: object
              required: [product, quantity, price]
              fields:
                product: {type: string}
                quantity: {type: number, tags: ["go:int64"]}
                price: {type: number}
