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
      pk: {type: number, tags: ["go:key=DEVICE#{device}"]}
      device: string
      rank: string
  basket:
    total: number
  "": {}
