resources:
  orders:
    type: celerity/datastore
    spec
    description: Orders
