resources:
  orders: {}
