discriminator: kind
fields:
  id: string
  kind: string
  owner: string
entities:
  task:
    required: [title]
    fields:
      title: {type: string, default: untitled}
  memo:
    fields:
      text: string
