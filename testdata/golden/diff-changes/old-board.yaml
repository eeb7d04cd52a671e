discriminator: kind
fields: {id: string, kind: string, title: string}
entities:
  task: {fields: {due: number}}
  note: {}
  link: {}
