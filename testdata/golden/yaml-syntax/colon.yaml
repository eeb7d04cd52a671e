resources:
  orders:
    description: Orders: one per basket
