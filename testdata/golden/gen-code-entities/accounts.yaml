discriminator: part
fields:
  id: string
  part: string
entities:
  profile:
    fields: {name: string}
