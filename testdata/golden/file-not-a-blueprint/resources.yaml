resources:
  - name: orders
    type: celerity/datastore
