resources:
  orders:
    description: "Orders
    type: celerity/datastore
