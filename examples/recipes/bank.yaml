discriminator: kind
fields:
  accountId: {type: string}
  sk: {type: string}
  kind: {type: string}
entities:
  account:
    required: [balanceCents]
    fields:
      balanceCents: {type: number, tags: ["go:int64"]}
  entry:
    required: [amountCents, refused]
    fields:
      amountCents: {type: number, tags: ["go:int64"]}
      refused: {type: boolean}
