metadata:
  path: "schemas\orders.yaml"
