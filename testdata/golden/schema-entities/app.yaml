discriminator: kind
fields:
  pk: string
  kind: number
entities:
  user:
    required: [device]
    fields:
      pk: string
      email: string
      rank: number
  session:
    fields:
      device: string
      rank: string
  basket:
    total: number
  "": {}
