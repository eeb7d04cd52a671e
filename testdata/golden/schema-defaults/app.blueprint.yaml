version: 2025-11-02
resources:
  orders:
    type: celerity/datastore
    spec:
      keys: {partitionKey: id}
      schema:
        fields:
          id: string
          count: {type: number, default: many}
          zip: {type: string, default: 90210}
          paid: {type: boolean, default: "no"}
          note: {type: string, default: null}
          mode: {type: number, default: 0644}
          ceiling: {type: number, default: .inf}
          labels: {type: array, items: string, default: [new, 5]}
          address: {type: object, fields: {city: string}, default: {cty: York}}
